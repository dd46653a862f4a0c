#include "core/collect/host/host_collector.h"
#include "core/collect/host/kernel_counter.h"
#include "core/collect/host/meminfo.h"
#include "core/platform/files/kept_file.h"
#include "core/platform/system/system.h"

#include <array>

namespace loadline {
namespace {

Reading difference(const Reading& whole, const Reading& rest)
{
    if (whole.gap() != nullptr || rest.gap() != nullptr) {
        return whole.gap() != nullptr ? whole : rest;
    }
    if (*rest.value() > *whole.value()) { // Seen in containers, whose /proc/meminfo is made up.
        return Gap{GapReason::Failed, "/proc/meminfo gives more as free than there is", {}};
    }
    return *whole.value() - *rest.value();
}

class MemoryCollector final : public Collector {
public:
    explicit MemoryCollector(Machine machine) : machine_(std::move(machine)) {}

    void collect(const Tick& /*tick*/, Batch& batch) override
    {
        reportSizes(batch);
        reportSwapTraffic(batch);
        for (Pressure& pressure : pressures_) {
            reportPressure(pressure, batch);
        }
    }

private:
    struct Pressure {
        std::string_view path;
        MetricId someMetric;
        std::optional<MetricId> fullMetric; ///< None for the CPU, whose machine-wide `full` is always 0 (psi.rst).
        KeptFile file{std::string(path)};
        KernelCounter some{};
        KernelCounter full{};
    };

    void reportSizes(Batch& batch)
    {
        constexpr Method method{Meminfo::path};
        const auto [total, available, swapTotal, swapFree] = meminfo_.read(machine_.root);
        batch.add("memory.used", {}, difference(total, available), method);
        batch.add("memory.total", {}, total, method);
        batch.add("memory.available", {}, available, method);
        batch.add("swap.used", {}, difference(swapTotal, swapFree), method);
        batch.add("swap.total", {}, swapTotal, method);
    }

    void reportSwapTraffic(Batch& batch)
    {
        constexpr Method method{"/proc/vmstat"};
        // The kernel hands this file out a page at a time, so a KeptFile would see only its start.
        const auto file = machine_.root.read(method.name);
        const auto text = file ? Result<std::string_view>(*file) : file.error();
        const auto report = [&](MetricId id, KernelCounter& pages, std::string_view line) {
            if (auto rate = pages.advanceTo(figureIn(text, method.name, line), machine_.clock->monotonic(),
                                            static_cast<double>(pageSize()))) {
                batch.add(id, {}, std::move(*rate), method);
            }
        };
        report("swap.in", swappedIn_, "pswpin ");
        report("swap.out", swappedOut_, "pswpout ");
    }

    void reportPressure(Pressure& pressure, Batch& batch)
    {
        constexpr double percentPerMicrosecond = 1e-4;
        const auto text = pressure.file.read(machine_.root, buffer_);
        const bool off = !text && (isAbsence(text.error()) || text.error() == std::errc::operation_not_supported);
        const auto report = [&](MetricId stalled, KernelCounter& microseconds, std::string_view line) {
            const Count total = off ? Gap{GapReason::Unsupported, "the kernel does not track pressure stalls",
                                          "Boot Linux 4.20 or later with psi=1."}
                                    : figureIn(text, pressure.path, line, "total=");
            if (const auto share = microseconds.advanceTo(total, machine_.clock->monotonic(), percentPerMicrosecond)) {
                // The kernel's clock is read a moment before ours.
                batch.add(stalled, {}, share->value() > 100 ? Reading(100) : *share, {"PSI"});
            }
        };
        report(pressure.someMetric, pressure.some, "some ");
        if (pressure.fullMetric) {
            report(*pressure.fullMetric, pressure.full, "full ");
        }
    }

    Machine machine_;
    std::string buffer_;
    Meminfo meminfo_;
    KernelCounter swappedIn_;
    KernelCounter swappedOut_;
    std::array<Pressure, 3> pressures_{
        Pressure{"/proc/pressure/cpu", "pressure.cpu", std::nullopt},
        Pressure{"/proc/pressure/memory", "pressure.memory", MetricId("pressure.memory.full")},
        Pressure{"/proc/pressure/io", "pressure.io", MetricId("pressure.io.full")},
    };
};

} // namespace

std::unique_ptr<Collector> makeMemoryCollector(const Machine& machine)
{
    return std::make_unique<MemoryCollector>(machine);
}

} // namespace loadline
