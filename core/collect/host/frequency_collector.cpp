#include "core/collect/host/host_collector.h"
#include "core/collect/host/kernel_counter.h"
#include "core/collect/host/topology.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <map>
#include <set>

namespace loadline {
namespace {

using Frequencies = std::map<int, Reading>; ///< Megahertz, by CPU.

constexpr std::string_view cpuFolder = "/sys/devices/system/cpu";
/// Before Linux 5.19, x86 can sleep 10 ms for each CPU's scaling_cur_freq, but only once for all of /proc/cpuinfo.
/// That file is not the first choice, as it is long and on a virtual machine gives a nominal rate.
constexpr std::chrono::milliseconds slowPass{100};

Frequencies parseCpuinfo(std::string_view text)
{
    Frequencies found;
    std::optional<int> cpu;
    for (const std::string_view line : split(text, '\n')) {
        const std::string_view value = line.substr(line.find(':') + 1);
        if (line.starts_with("processor")) {
            cpu = parseNumber<int>(value);
        } else if (const auto rate = cpu && line.starts_with("cpu MHz") ? parseNumber<double>(value) : std::nullopt) {
            found.emplace(*cpu, *rate);
        }
    }
    return found;
}

class FrequencyCollector final : public Collector {
public:
    explicit FrequencyCollector(Machine machine) : machine_(std::move(machine)) {}

    void collect(const Tick& /*tick*/, Batch& batch) override
    {
        Frequencies cores = useCpuinfo_ ? readCpuinfo() : Frequencies();
        useCpuinfo_ = !cores.empty();
        if (!useCpuinfo_) {
            cores = readCpufreq();
        }
        const Method method{useCpuinfo_ ? "/proc/cpuinfo" : "cpufreq"};
        batch.add("cpu.frequency", {}, meanOf(cores), method);
        for (const int number : seen_) {
            cores.try_emplace(number, offlineCore());
        }
        for (auto& [number, reading] : cores) {
            seen_.insert(number);
            batch.add("cpu.frequency", coreSubject(number), std::move(reading), method);
        }
    }

private:
    static Reading meanOf(const Frequencies& cores)
    {
        if (cores.empty()) {
            return Gap{GapReason::Unsupported, "the CPUs have no cpufreq driver, as on most virtual machines", {}};
        }
        double sum = 0;
        std::size_t values = 0;
        for (const auto& [number, reading] : cores) {
            sum += reading.value().value_or(0);
            values += reading.value() ? 1 : 0;
        }
        return values == 0 ? cores.begin()->second
                           : Reading(sum / static_cast<double>(values),
                                     values < cores.size() ? Qualifier::Approximate : Qualifier::None);
    }

    Frequencies readCpuinfo() const { return parseCpuinfo(machine_.root.read("/proc/cpuinfo").valueOr("")); }

    Frequencies readCpufreq()
    {
        const Nanoseconds began = machine_.clock->monotonic();
        bool triedCpuinfo = false;
        Frequencies cores;
        for (const std::string& name : machine_.root.list(cpuFolder).valueOr({})) {
            const auto number = name.starts_with("cpu") ? parseNumber<int>(name.substr(3)) : std::nullopt;
            if (auto reading = number ? readCore(name) : std::nullopt) {
                cores.emplace(*number, std::move(*reading));
            }
            if (!cores.empty() && machine_.clock->monotonic() - began > slowPass && !triedCpuinfo) {
                triedCpuinfo = true;
                if (Frequencies all = readCpuinfo(); !all.empty()) {
                    useCpuinfo_ = true;
                    return all;
                }
            }
        }
        return cores;
    }

    /// None for a CPU that has no driver or is offline.
    std::optional<Reading> readCore(const std::string& name) const
    {
        const auto text = machine_.root.read(fmt::format("{}/{}/cpufreq/scaling_cur_freq", cpuFolder, name));
        if (!text && (isAbsence(text.error()) || text.error() == std::errc::device_or_resource_busy)) {
            return std::nullopt;
        }
        if (!text) {
            return gapForMachineFile("scaling_cur_freq", text.error());
        }
        const auto kilohertz = parseNumber<std::uint64_t>(*text).value_or(0);
        return kilohertz > 0 ? Reading(static_cast<double>(kilohertz) / 1000)
                             : Gap{GapReason::Failed, "the cpufreq driver does not know the frequency", {}};
    }

    Machine machine_;
    bool useCpuinfo_ = false;
    std::set<int> seen_;
};

} // namespace

std::unique_ptr<Collector> makeFrequencyCollector(const Machine& machine)
{
    return std::make_unique<FrequencyCollector>(machine);
}

} // namespace loadline
