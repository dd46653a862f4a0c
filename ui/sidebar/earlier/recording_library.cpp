#include "ui/sidebar/earlier/recording_library.h"

#include "core/formats/shared_bytes.h"
#include "core/model/error.h"
#include "core/platform/system/log.h"
#include "ui/feeds/saving.h"
#include "ui/models/recording_text.h"
#include "ui/settings/preferences.h"
#include "ui/theme/text.h"

#include <QFutureWatcher>
#include <QPromise>

namespace loadline::ui {
namespace {

/// Empty if `work` did not throw.
QString errorOf(const std::function<void()>& work)
{
    try {
        work();
        return {};
    } catch (const std::exception& error) {
        log::fault(error.what());
        return sentence(error.what());
    }
}

/// One that fails does not hold up the others. Throws the first Failure.
void applyToEach(const std::vector<KeptRecording>& recordings, const std::function<void(const KeptRecording&)>& apply)
{
    std::exception_ptr first;
    for (const KeptRecording& recording : recordings) {
        try {
            apply(recording);
        } catch (const Failure&) {
            first = first ? first : std::current_exception();
        }
    }
    if (first) {
        std::rethrow_exception(first);
    }
}

bool copyBytes(ByteSource& source, ByteSink& output, const std::stop_token& stop,
               const std::function<void(double)>& progress)
{
    const std::uint64_t size = std::max<std::uint64_t>(source.size().value_or(0), 1);
    std::string buffer(std::size_t{1} << 20, '\0');
    for (std::uint64_t offset = 0; !stop.stop_requested();) {
        const std::size_t count = source.read(offset, buffer);
        if (count == 0) {
            return true;
        }
        output.write(std::string_view(buffer).substr(0, count));
        offset += count;
        progress(static_cast<double>(offset) / static_cast<double>(size));
    }
    return false;
}

} // namespace

struct RecordingLibrary::Result {
    QString error;
    QString listError;
    std::vector<KeptRecording> recordings;
    KeptLimits limits;
};

RecordingLibrary::RecordingLibrary(KeptRecordings kept) : kept_(std::move(kept))
{
    refresh(); // Turning a long spool into a capture takes a while.
    run([](const KeptRecordings& store) { store.tidy(loadKeptLimits()); },
        [this](const QString& /*error*/) { tidied_ = true; });
}

void RecordingLibrary::refresh()
{
    if (!std::exchange(refreshing_, true)) {
        run([](const KeptRecordings&) {}, [this](const QString& /*error*/) { refreshing_ = false; });
    }
}

void RecordingLibrary::setLimits(const KeptLimits& limits)
{
    change(tr("The limits are not fully in effect. %1"), [limits](const KeptRecordings& store) {
        if (!storeKeptLimits(limits)) {
            throw Failure("they could not be written to the configuration folder");
        }
        store.tidy(limits);
    });
}

void RecordingLibrary::setPinned(const std::vector<KeptRecording>& recordings, bool pinned)
{
    change(pinned ? tr("A recording was not pinned. %1") : tr("A recording was not unpinned. %1"),
           [recordings, pinned](const KeptRecordings& store) {
               applyToEach(recordings, [&](const KeptRecording& recording) { store.setPinned(recording, pinned); });
           });
}

void RecordingLibrary::remove(const std::vector<KeptRecording>& recordings)
{
    change(tr("A recording was not deleted. %1"), [recordings](const KeptRecordings& store) {
        applyToEach(recordings, [&](const KeptRecording& recording) { store.remove(recording); });
    });
}

void RecordingLibrary::change(const QString& failure, Request request)
{
    run(std::move(request), [this, failure](const QString& error) {
        if (!error.isEmpty()) {
            emit failed(failure.arg(error));
        }
    });
}

void RecordingLibrary::run(Request request, const std::function<void(const QString&)>& onDone)
{
    QPromise<Result> promise;
    auto* watcher = new QFutureWatcher<Result>(this);
    connect(watcher, &QFutureWatcherBase::finished, this, [this, watcher, onDone] {
        Result result = watcher->result();
        watcher->deleteLater();
        recordings_ = std::move(result.recordings);
        listError_ = result.listError;
        listed_ = true;
        model_.setRecordings(recordings_);
        onDone(result.error);
        if (std::exchange(limits_, result.limits) != result.limits) {
            emit limitsChanged();
        }
        emit refreshed();
    });
    watcher->setFuture(promise.future());
    promise.start();
    worker_.run([kept = kept_, request = std::move(request), promise = std::move(promise)]() mutable {
        Result result;
        result.error = errorOf([&] { request(kept); });
        result.listError = errorOf([&] { result.recordings = kept.list(); });
        result.limits = loadKeptLimits();
        promise.addResult(std::move(result));
        promise.finish();
    });
}

std::vector<RecordingFile> RecordingLibrary::filesOf(const std::vector<KeptRecording>& recordings) const
{
    std::vector<RecordingFile> files;
    for (const KeptRecording& recording : recordings) {
        if (canOpen(recording)) {
            files.push_back({.name = recording.path,
                             .title = recordingTitle(recording),
                             .open = [kept = kept_, recording] { return kept.open(recording); }});
        }
    }
    return files;
}

Feed::Saver RecordingLibrary::saver(const KeptRecording& recording, bool commandLines) const
{
    // Neither a CSV nor a trace holds command lines.
    if (commandLines || suffixOf(recording) != u"loadline") {
        return [kept = kept_, recording](ByteSink& output, const auto& stop, const auto& progress) {
            return copyBytes(*kept.open(recording), output, stop, progress);
        };
    }
    const auto replay = [kept = kept_, recording](Nanoseconds from) {
        auto reader =
            std::make_unique<CaptureReader>(std::make_unique<SharedBytes>(kept.open(recording)), recording.path);
        reader->seek(from);
        return reader;
    };
    return rewritingSaver(replay, commandLines);
}

QString suffixOf(const KeptRecording& recording)
{
    if (recording.path.ends_with(".csv")) {
        return QStringLiteral("csv");
    }
    return recording.path.ends_with(".json") ? QStringLiteral("json") : QStringLiteral("loadline");
}

bool canOpen(const KeptRecording& recording)
{
    return suffixOf(recording) != u"json";
}

} // namespace loadline::ui
