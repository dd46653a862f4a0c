#include "core/model/error.h"
#include "tests/gui/live_feeds.h"
#include "tests/gui/process_rows.h"
#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"
#include "ui/feeds/export_job.h"

#include <QDir>
#include <QSemaphore>
#include <QSignalSpy>
#include <QTest>
#include <QThread>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

std::vector<FramePtr> everythingIn(const Feed& feed)
{
    std::vector<FramePtr> frames;
    for (const auto source = feed.replay()({}); FramePtr frame = source->next();) {
        frames.push_back(frame);
    }
    return frames;
}

/// Empty frames, and `midway` after the third.
class ScriptedSource final : public FrameSource {
public:
    explicit ScriptedSource(std::function<void()> midway) : midway_(std::move(midway)) {}

    const Recording& recording() const override { return recording_; }
    double progress() const override { return count_ / 10.0; }
    FramePtr next() override
    {
        if (++count_ == 4) {
            midway_();
        }
        return count_ > 10 ? nullptr : std::make_shared<const Frame>(Frame{.time = count_ * 1s});
    }

private:
    std::function<void()> midway_;
    Recording recording_;
    int count_ = 0;
};

} // namespace

class FeedTest : public QObject {
    Q_OBJECT

    /// Exports over an old file, and returns the failures that were reported.
    static QStringList exportInterrupted(const ScratchTree& tree, const std::function<void(ExportJob&)>& interrupt)
    {
        tree.write("/run.csv", "old");
        ExportJob job;
        QStringList failures;
        QEventLoop loop;
        connect(&job, &ExportJob::warning, &loop, [&](const QString& message) { failures << message; });
        connect(&job, &ExportJob::ended, &loop, &QEventLoop::quit);
        job.start(ExportJob::writing(
                      [&](Nanoseconds) { return std::make_unique<ScriptedSource>([&] { interrupt(job); }); }, {}),
                  QString::fromStdString(tree.path("/run.csv")));
        loop.exec();
        return failures;
    }
    static bool holdsOnlyTheOldFile(const ScratchTree& tree)
    {
        return *tree.root().list("/") == std::vector<std::string>{"run.csv"} && *tree.root().read("/run.csv") == "old";
    }

private slots:
    void aBusyWindowLosesNoFrame()
    {
        const auto feed = startLiveFeed({.interval = 10ms}, KeptRecordings::ofUser(), /*backlogCapacity=*/50);
        std::vector<FramePtr> arrived;
        connect(feed.get(), &Feed::frameArrived, this, [&](const FramePtr& frame) { arrived.push_back(frame); });
        constexpr std::size_t stalledFor = 40; // Frames; several times what the backlog holds.
        for (const QDeadlineTimer deadline(timeout); everythingIn(*feed).size() < stalledFor; QThread::msleep(20)) {
            QVERIFY(!deadline.hasExpired());
        }
        QTRY_VERIFY_WITH_TIMEOUT(arrived.size() > stalledFor + 10, timeout);

        const std::vector<FramePtr> spooled = everythingIn(*feed);
        for (std::size_t i = 0; i < arrived.size(); ++i) {
            QCOMPARE(arrived[i]->time, spooled.at(i)->time);
            QVERIFY(arrived[i]->samples == spooled[i]->samples);
        }
    }

    void droppedFramesLeaveTheirDeclarationsBehind()
    {
        Backlog backlog(1);
        const Sample sample{.series = 3, .span = 1s, .reading = 5.0};
        backlog.push(std::make_shared<const Frame>(Frame{.time = 1s, .series = {{.id = 3}}, .samples = {sample}}));
        backlog.push(std::make_shared<const Frame>(Frame{.time = 2s, .samples = {sample}}));
        backlog.push(std::make_shared<const Frame>(Frame{.time = 3s, .samples = {sample}}));
        QVERIFY(!backlog.takeAfter(0s));

        const std::vector<FramePtr> remains = backlog.takeRemainsAfter(0s);
        QCOMPARE(remains.size(), 2U);
        QVERIFY((*remains[0] == Frame{.time = 1s, .series = {{.id = 3}}}));
        QVERIFY((*remains[1] == Frame{.time = 3s, .samples = {sample}}));
    }

    void waitingProcessListsAreMerged()
    {
        Backlog backlog(1);
        backlog.push(
            {.complete = true, .changed = {processRow(1, 0, "a"), processRow(2, 0, "b"), processRow(3, 0, "c")}});
        backlog.push({.changed = {processRow(2, 0, "b", 50)}, .removed = {task(3)}});
        const auto merged = backlog.takeProcessList();
        QVERIFY(merged->complete);
        QVERIFY((merged->changed == std::vector{processRow(2, 0, "b", 50), processRow(1, 0, "a")}));
        QVERIFY(!backlog.takeProcessList());
    }

    void aLongIntervalStartsWithAnEarlyFrame()
    {
        const auto feed = startLiveFeed({.interval = 1h});
        QVERIFY(QSignalSpy(feed.get(), &Feed::frameArrived).wait(timeout));
    }

    void quittingDoesNotWaitForTheNextTickAndKeepsTheRecording()
    {
        const ScratchTree tree;
        const KeptRecordings store(tree.path("/kept"), tree.path("/cache"));
        auto feed = startLiveFeed({.interval = 1h}, store);
        QVERIFY(QSignalSpy(feed.get(), &Feed::frameArrived).wait(timeout));
        feed.reset();
        QTRY_VERIFY_WITH_TIMEOUT(store.list().size() == 1 && tree.root().list("/cache")->empty(), timeout);
        QCOMPARE(store.list().at(0).state, KeptRecording::State::Closed);
    }

    void aCancelledExportLeavesTheOldFile()
    {
        const ScratchTree tree;
        const auto cancel = [](ExportJob& job) {
            QMetaObject::invokeMethod(&job, &ExportJob::cancel, Qt::BlockingQueuedConnection);
        };
        QCOMPARE(exportInterrupted(tree, cancel), QStringList());
        QVERIFY(holdsOnlyTheOldFile(tree));
    }

    void quittingLetsAnExportFinish()
    {
        const ScratchTree tree;
        QSemaphore quitting;
        const auto open = [&](Nanoseconds) { return std::make_unique<ScriptedSource>([&] { quitting.acquire(); }); };
        {
            ExportJob job;
            job.start(ExportJob::writing(open, {}), QString::fromStdString(tree.path("/run.csv")));
            quitting.release(2);
        }
        QVERIFY(tree.root().read("/run.csv").valueOr("").starts_with("time,"));
        QCOMPARE(tree.root().list("/").valueOr({}).size(), 1);
    }

    void aFailedExportSaysWhyAndLeavesTheOldFile()
    {
        const ScratchTree tree;
        QCOMPARE(exportInterrupted(tree, [](ExportJob&) { throw Failure("the disk has gone"); }),
                 QStringList{"Nothing was exported. The disk has gone."});
        QVERIFY(holdsOnlyTheOldFile(tree));
    }
};

LOADLINE_REGISTER_TEST(FeedTest)
#include "feed_test.moc"
