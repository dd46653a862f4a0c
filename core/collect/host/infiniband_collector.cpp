#include "core/collect/host/host_collector.h"
#include "core/collect/host/traffic_meter.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <limits>

namespace loadline {
namespace {

constexpr std::string_view adaptersFolder = "/sys/class/infiniband";
/// The data counters are octets divided by 4, whatever the link's width (sysfs-class-infiniband).
constexpr double infinibandBytesPerCount = 4;

Count readCount(const FileRoot& root, const std::string& path)
{
    const auto text = root.read(path);
    if (text ? text->starts_with("N/A") : isAbsence(text.error())) { // iWARP adapters say "N/A (no PMA)".
        return Gap{GapReason::Unsupported, "the port does not count its data", {}};
    }
    const auto count = text ? parseNumber<std::uint64_t>(*text) : std::nullopt;
    if (!count) {
        return gapForMachineFile(path, text ? std::make_error_code(std::errc::bad_message) : text.error());
    }
    if (*count == std::numeric_limits<std::uint32_t>::max()) { // It stops there, and does not wrap.
        return Gap{GapReason::Failed, "the port's 32-bit counter is full", "Reset it with perfquery -R."};
    }
    return *count;
}

class InfinibandCollector final : public Collector {
public:
    explicit InfinibandCollector(Machine machine) : machine_(std::move(machine)) {}

    void collect(const Tick& /*tick*/, Batch& batch) override
    {
        const FileRoot& root = machine_.root;
        auto adapters = root.list(adaptersFolder);
        const Gap none = adapters || isAbsence(adapters.error())
                             ? Gap{GapReason::Unsupported, "the machine has no InfiniBand port", {}}
                             : gapForMachineFile(adaptersFolder, adapters.error());
        std::vector<LinkCounts> links;
        for (const std::string& adapter : std::move(adapters).valueOr({})) {
            const std::string ports = fmt::format("{}/{}/ports", adaptersFolder, adapter);
            for (const std::string& port : root.list(ports).valueOr({})) {
                LinkCounts& link = links.emplace_back();
                link.name = fmt::format("{}:{}", adapter, port);
                link.counts[0] = readCount(root, fmt::format("{}/{}/counters/port_rcv_data", ports, port));
                link.counts[1] = readCount(root, fmt::format("{}/{}/counters/port_xmit_data", ports, port));
                link.readAt = machine_.clock->monotonic();
            }
        }
        meter_.report(links, none, batch);
    }

private:
    Machine machine_;
    TrafficMeter meter_{"infiniband.rx", "infiniband.tx", infinibandBytesPerCount};
};

} // namespace

std::unique_ptr<Collector> makeInfinibandCollector(const Machine& machine)
{
    return std::make_unique<InfinibandCollector>(machine);
}

} // namespace loadline
