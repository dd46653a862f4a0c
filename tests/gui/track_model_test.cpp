#include "tests/gui/registry.h"
#include "tests/support/scripted_history.h"
#include "ui/models/tracks/track_model.h"

#include <QAbstractItemModelTester>
#include <QTest>

#include <random>

using namespace loadline;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

/// A model of a machine and a job, with a log of its signals.
struct ModelledTracks {
    test::ScriptedHistory history;
    TrackModel model;
    QAbstractItemModelTester tester{&model};
    TaskId job = history.addProcess(6, "job");
    QStringList log;

    ModelledTracks()
    {
        history.hold("cpu.utilization", {}, 25);
        history.hold("process.cpu", {.process = job}, 40);
        history.hold("process.memory.rss", {.process = job}, 1e9);
        tick();
        const auto logAs = [this](const QString& what) {
            return [this, what](const QModelIndex& parent, int row) {
                log << what + u' ' + model.index(row, 0, parent).data().toString();
            };
        };
        QObject::connect(&model, &TrackModel::rowsInserted, &model, logAs("insert"));
        QObject::connect(&model, &TrackModel::rowsAboutToBeRemoved, &model, logAs("remove"));
        QObject::connect(&model, &TrackModel::rowsAboutToBeMoved, &model, logAs("move"));
        QObject::connect(&model, &TrackModel::modelReset, &model, [this] { log << "reset"; });
        QObject::connect(&model, &TrackModel::dataChanged, &model,
                         [this](const QModelIndex& first, const QModelIndex& last) {
                             log << QString("change %1 to %2").arg(first.data().toString(), last.data().toString());
                         });
    }
    void tick()
    {
        history.tick();
        model.setSnapshot(*history.snapshot(), {0s, history.now()});
    }
    void addGpu(int index, MetricId metric = "gpu.utilization", bool chosen = true)
    {
        const std::string id = "GPU-" + std::to_string(index);
        history.next.devices.push_back({.id = id, .name = "H100", .index = index, .chosen = chosen});
        history.hold(metric, {id}, 50);
    }
    QStringList visible() const
    {
        QStringList titles;
        for (const QModelIndex& index : model.visibleTracks()) {
            titles << index.data().toString();
        }
        return titles;
    }
    QStringList takeLog() { return std::exchange(log, {}); }
};

/// Each row's ancestry and state, from top to bottom.
QStringList dumpTracks(const TrackModel& model, const QModelIndex& parent = {}, const QString& path = {})
{
    QStringList rows;
    for (int row = 0; row < model.rowCount(parent); ++row) {
        const QModelIndex index = model.index(row, 0, parent);
        const QString key = index.data(TrackModel::KeyRole).toString();
        // The default depends on when the row was inserted.
        const QVariant expanded = model.trackLayout().open.contains(key) ? index.data(TrackModel::ExpandedRole) : "";
        rows << QStringList{path + key, expanded.toString(), index.data(TrackModel::HiddenRole).toString(),
                            index.data(TrackModel::HeightRole).toString()}
                    .join(u' ')
             << dumpTracks(model, index, path + key + u'/');
    }
    return rows;
}

} // namespace

class TrackModelTest : public QObject {
    Q_OBJECT

private slots:
    void aFrameWithoutDeclarationsSignalsNothing()
    {
        ModelledTracks tracks;
        tracks.tick();
        QCOMPARE(tracks.visible(), QStringList({"Machine CPU", "Process CPU", "Process memory"}));
        QCOMPARE(tracks.log, QStringList());
    }

    void aNewGpuIsInsertedWithItsTracksAsChildren()
    {
        ModelledTracks tracks;
        const QPersistentModelIndex cpu = tracks.model.indexOf("cpu");
        tracks.addGpu(0);
        tracks.addGpu(0, "gpu.memory.used");
        tracks.tick();
        QCOMPARE(tracks.log,
                 QStringList({"insert GPU 0", "insert GPU 0 memory", "change Machine CPU to Process memory"}));
        QCOMPARE(tracks.model.index(0, 0, tracks.model.index(0, 0)).data().toString(), "GPU 0 memory");
        QCOMPARE(cpu.row(), 2);
    }

    void anEditSignalsOnlyItsRow()
    {
        ModelledTracks tracks;
        tracks.model.setExpanded("cpu", false);
        tracks.model.setHeight("memory", 5000);
        tracks.model.hideTrack("machine-cpu");
        tracks.model.moveTrack("memory", "cpu", TrackLayout::Side::Above);
        QCOMPARE(tracks.takeLog(),
                 QStringList({"change Process CPU to Process CPU", "change Process memory to Process memory",
                              "change Machine CPU to Machine CPU", "move Process memory"}));
        QCOMPARE(tracks.visible(), QStringList({"Process memory", "Process CPU"}));
        QCOMPARE(tracks.model.indexOf("memory").data(TrackModel::HeightRole).toInt(), TrackLayout::maxHeight);
    }

    void aThirdGpuStartsCollapsedAndLeavesTheOthersExpandedUntilAReset()
    {
        ModelledTracks tracks;
        for (int index = 0; index < 3; ++index) {
            tracks.addGpu(index);
            tracks.addGpu(index, "gpu.memory.used");
            tracks.tick();
        }
        QCOMPARE(tracks.visible().first(6),
                 QStringList({"GPU 0", "GPU 0 memory", "GPU 1", "GPU 1 memory", "GPU 2", "Machine CPU"}));
        tracks.model.setTrackLayout({});
        QCOMPARE(tracks.visible().first(4), QStringList({"GPU 0", "GPU 1", "GPU 2", "Machine CPU"}));
    }

    void showingASeriesBringsOutItsTrackAndThoseAboveIt()
    {
        ModelledTracks tracks;
        tracks.addGpu(0);
        const SeriesId power = tracks.history.hold("gpu.power", {"GPU-0"}, 300);
        tracks.tick();
        tracks.model.hideTrack("gpu@GPU-0");
        QCOMPARE(tracks.visible().first(), "Machine CPU");
        tracks.model.showSeries({tracks.model.directory()->series(power)});
        QCOMPARE(tracks.visible().first(3), QStringList({"GPU 0", "GPU 0 details", "GPU 0 power"}));
    }

    void hidingAnAddedTrackRemovesItsRow()
    {
        ModelledTracks tracks;
        tracks.model.showTrack("metric:cpu.steal");
        QCOMPARE(tracks.takeLog().first(), "insert cpu.steal");
        tracks.model.hideTrack("metric:cpu.steal");
        QCOMPARE(tracks.takeLog().first(), "remove cpu.steal");
        QVERIFY(tracks.model.trackLayout().added.empty() && tracks.model.trackLayout().hidden.empty());
    }

    void randomEditsAndDeclarationsGiveTheRowsOfAFreshModel()
    {
        ModelledTracks tracks;
        TrackModel& model = tracks.model;
        const TaskId thread = tracks.history.addThread(tracks.job, 7, "worker");
        std::set<TaskId> pinned;
        std::mt19937 random(5);
        const auto below = [&](std::size_t count) { return random() % count; };
        const auto anyKey = [&] {
            const auto plans = model.plans();
            return below(5) > 0 ? plans[below(plans.size())]->key() : keyOf(allMetrics()[below(4)]);
        };
        const std::array<MetricId, 4> gpuMetrics{"gpu.power", "gpu.memory.used", "gpu.temperature", "gpu.utilization"};
        for (int step = 0; step < 400; ++step) {
            const QString key = anyKey();
            const QPersistentModelIndex index = model.indexOf(key);
            const bool either = below(2) == 0;
            switch (below(9)) {
            case 0:
                model.showTrack(key);
                QVERIFY(model.visibleTracks().contains(model.indexOf(key)));
                break;
            case 1:
                model.hideTrack(key);
                QVERIFY(!model.visibleTracks().contains(model.indexOf(key)));
                break;
            case 2:
            case 3: {
                const QPersistentModelIndex neighbour = model.indexOf(anyKey());
                model.moveTrack(key, neighbour.data(TrackModel::KeyRole).toString(),
                                either ? TrackLayout::Side::Above : TrackLayout::Side::Below);
                if (index.isValid() && neighbour.isValid() && index != neighbour &&
                    index.parent() == neighbour.parent()) {
                    QCOMPARE(index.row(), neighbour.row() + (either ? -1 : 1));
                }
                break;
            }
            case 4:
                model.setExpanded(key, either);
                model.setHeight(anyKey(), either ? std::optional(step + 1) : std::nullopt);
                break;
            case 5:
                pinned = either ? std::set{thread} : std::set<TaskId>();
                model.setPinnedThreads(pinned);
                break;
            case 6:
                model.setTrackLayout(below(8) == 0 ? TrackLayout() : model.trackLayout());
                break;
            default: {
                const auto gpu = static_cast<int>(below(4));
                const MetricId metric = gpuMetrics.at(below(gpuMetrics.size()));
                tracks.addGpu(gpu, metric, below(4) > 0);
                tracks.tick();
            }
            }
            QVERIFY(!index.isValid() || index.data(TrackModel::KeyRole) == key);
            TrackModel fresh;
            fresh.setPinnedThreads(pinned);
            fresh.setTrackLayout(model.trackLayout());
            fresh.setSnapshot(*tracks.history.snapshot(), {0s, tracks.history.now()});
            QCOMPARE(dumpTracks(model), dumpTracks(fresh));
        }
        QVERIFY(!tracks.log.contains("reset"));
    }
};

LOADLINE_REGISTER_TEST(TrackModelTest)
#include "track_model_test.moc"
