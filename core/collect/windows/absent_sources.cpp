#include "core/collect/windows/collectors.h"

namespace loadline {
namespace {

class AbsentSource final : public Collector {
public:
    /// Each of `metrics` is of the machine's DRAM, or else of every watched process.
    AbsentSource(std::string id, std::string why, std::vector<MetricId> metrics)
        : id_(std::move(id)), gap_(Gap{GapReason::Unsupported, std::move(why), {}}), metrics_(std::move(metrics))
    {
    }

    void collect(const Tick& tick, Batch& batch) override
    {
        constexpr Method method{"none"};
        batch.statuses.push_back(SourceStatus::from(id_, *gap_.gap()));
        for (const MetricId id : metrics_) {
            if (metric(id).scope == Metric::Scope::Socket) {
                batch.add(id, {.device = allSockets}, gap_, method);
                continue;
            }
            for (const WatchedProcess& process : tick.watched) {
                batch.add(id, {.process = process.id}, gap_, method);
            }
        }
    }

private:
    std::string id_;
    Reading gap_;
    std::vector<MetricId> metrics_;
};

std::unique_ptr<Collector> absent(std::string id, std::string why, std::vector<MetricId> metrics)
{
    return std::make_unique<AbsentSource>(std::move(id), std::move(why), std::move(metrics));
}

} // namespace

std::unique_ptr<Collector> makeAbsentDram(const Machine& /*machine*/)
{
    return absent("dram", "Windows does not expose DRAM bandwidth without a driver",
                  {"dram.total", "dram.read", "dram.write"});
}

std::unique_ptr<Collector> makeAbsentCounters(const Machine& /*machine*/)
{
    return absent("counters", "Windows does not expose hardware counters without a driver or kernel tracing",
                  {"process.ipc", "process.cycles", "process.instructions"});
}

std::unique_ptr<Collector> makeAbsentDrm(const Machine& /*machine*/)
{
    return absent("drm", "AMD, Intel and other GPUs show only where Windows has GPU counters (the gpu-process source)",
                  {});
}

std::unique_ptr<Collector> makeAbsentPss(const Machine& /*machine*/)
{
    return absent("pss", "Windows keeps no proportional set size", {});
}

} // namespace loadline
