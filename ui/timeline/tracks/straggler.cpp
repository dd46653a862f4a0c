#include "ui/timeline/tracks/straggler.h"

#include "core/analysis/findings/gpu_lag.h"

#include <QCoreApplication>

#include <algorithm>

namespace loadline::ui {
namespace {

struct Straggler {
    Q_DECLARE_TR_FUNCTIONS(Straggler)
};

constexpr std::chrono::seconds lookBack{10};
constexpr double idleBelow = 1;

struct Peer {
    std::string device;
    double busy = 0;
};

/// A rank that hangs is idle but keeps its memory, whereas a spare GPU has no process.
bool hasProcess(const TrackPlan& plan, const Snapshot& snapshot, Nanoseconds time)
{
    return std::ranges::any_of(plan.processLines, [&](const Line& line) {
        const auto exit = plan.directory->exitTime(line.series->subject.process);
        return (!exit || *exit > time) && snapshot.at(line.series->id, time);
    });
}

} // namespace

std::map<std::string, QString> findStragglers(const std::vector<TrackPlan>& plans, const Snapshot& snapshot,
                                              Nanoseconds time)
{
    static const Metric* const utilization = &metric("gpu.utilization");
    std::map<std::string, std::vector<Peer>> byModel;
    for (const TrackPlan& plan : plans) {
        const DeviceInfo* device = plan.directory->device(plan.device);
        if (device == nullptr || !device->parent.empty() || plan.machineLines.empty() ||
            plan.machineLines.front().series->metric != utilization) {
            continue;
        }
        const Summary recent = snapshot.statistics(plan.machineLines.front().series->id, {time - lookBack, time});
        if (recent.count > 0 && (recent.mean >= idleBelow || hasProcess(plan, snapshot, time))) {
            // An imported file may give no model, and then names each device by its id.
            byModel[device->name == device->id ? "" : device->name].push_back({device->id, recent.mean});
        }
    }
    std::map<std::string, QString> stragglers;
    for (const auto& [model, peers] : byModel) {
        std::vector<double> busy(peers.size());
        std::ranges::transform(peers, busy.begin(), &Peer::busy);
        for (const Peer& peer : peers) {
            if (const auto median = medianAhead(peer.busy, busy)) {
                stragglers[peer.device] =
                    Straggler::tr("behind: %1 % against a median of %2 %").arg(qRound(peer.busy)).arg(qRound(*median));
            }
        }
    }
    return stragglers;
}

} // namespace loadline::ui
