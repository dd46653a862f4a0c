#include "core/collect/host/host_collector.h"
#include "core/collect/host/traffic_meter.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

/// Not /proc/net/dev, which asks every interface for its counters, and below --sysroot would be that of Loadline's
/// own network namespace.
constexpr std::string_view netFolder = "/sys/class/net";
constexpr std::string_view loopback = "lo";
/// An interface can join a bridge or a bond with no change to the list of names.
constexpr std::chrono::seconds choiceLasts{30};

std::string pathOf(std::string_view interface, std::string_view file)
{
    return fmt::format("{}/{}/{}", netFolder, interface, file);
}

/// A veth, macvlan or ipvlan whose other side is not below it here, and that is no port of a bridge.
bool leadsOutOfNamespace(const FileRoot& root, const std::string& name)
{
    const std::string other = root.readTrimmed(pathOf(name, "iflink")).valueOr("0");
    return other != "0" && other != root.readTrimmed(pathOf(name, "ifindex")).valueOr("") &&
           std::ranges::none_of(root.list(pathOf(name, "")).valueOr({}), [](const std::string& entry) {
               return entry == "master" || entry.starts_with("lower_");
           });
}

/// Those through which each byte enters or leaves just once. Bridges, bonds, VLANs, tunnels and the veths of guests
/// only pass on what one of these counts too.
std::vector<std::string> outerInterfaces(const FileRoot& root, const std::vector<std::string>& names)
{
    std::vector<std::string> outer;
    std::vector<std::string> withoutDevice;
    for (const std::string& name : names) {
        if (!root.exists(pathOf(name, "device"))) {
            withoutDevice.push_back(name);
        } else if (!root.exists(pathOf(name, "master/device"))) { // Hyper-V's adapter includes its virtual function.
            outer.push_back(name);
        }
    }
    // A container with an adapter of its own still has the eth0 that its runtime gave it.
    const bool hasAdapter = !outer.empty();
    for (const std::string& name : withoutDevice) {
        if ((!hasAdapter || name.starts_with("eth")) && leadsOutOfNamespace(root, name)) {
            outer.push_back(name);
        }
    }
    return outer;
}

class NetworkCollector final : public Collector {
public:
    explicit NetworkCollector(Machine machine) : machine_(std::move(machine)) {}

    void collect(const Tick& /*tick*/, Batch& batch) override
    {
        auto names = machine_.root.list(netFolder);
        if (!names) {
            meter_.report({}, gapForMachineFile(netFolder, names.error()), batch);
            return;
        }
        if (const Nanoseconds now = machine_.clock->monotonic(); *names != names_ || now - chosenAt_ >= choiceLasts) {
            names_ = std::move(*names);
            outer_ = outerInterfaces(machine_.root, names_);
            chosenAt_ = now;
        }
        std::vector<LinkCounts> links;
        if (std::ranges::binary_search(names_, loopback)) {
            links.push_back(read(loopback));
        }
        for (const std::string& name : outer_) {
            links.push_back(read(name));
        }
        meter_.report(links, {GapReason::Unsupported, "no network interface leads out of the machine", {}}, batch);
    }

private:
    Count readCount(const std::string& path) const
    {
        const auto text = machine_.root.read(path);
        if (const auto bytes = text ? parseNumber<std::uint64_t>(*text) : std::nullopt) {
            return *bytes;
        }
        return gapForMachineFile(path, text ? std::make_error_code(std::errc::bad_message) : text.error());
    }

    LinkCounts read(std::string_view name) const
    {
        LinkCounts link{.name = std::string(name), .inWhole = name != loopback};
        link.counts[0] = readCount(pathOf(name, "statistics/rx_bytes"));
        link.counts[1] = readCount(pathOf(name, "statistics/tx_bytes"));
        link.readAt = machine_.clock->monotonic();
        return link;
    }

    Machine machine_;
    TrafficMeter meter_{"network.rx", "network.tx", 1};
    std::vector<std::string> names_;
    std::vector<std::string> outer_;
    Nanoseconds chosenAt_{};
};

} // namespace

std::unique_ptr<Collector> makeNetworkCollector(const Machine& machine)
{
    return std::make_unique<NetworkCollector>(machine);
}

} // namespace loadline
