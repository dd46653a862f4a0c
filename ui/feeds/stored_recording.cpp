#include "ui/feeds/stored_recording.h"

#include "core/formats/capture/capture_writer.h"
#include "core/formats/combine.h"
#include "core/formats/shared_bytes.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/files/input_file.h"
#include "core/platform/files/private_files.h"
#include "core/platform/files/user_folders.h"
#include "core/platform/system/log.h"
#include "ui/theme/text.h"

#include <QDir>

#include <atomic>
#include <map>

namespace loadline::ui {
namespace {

/// A private file that loses its name at once, so that not even a crash leaves it behind.
class NamelessFile final : public ByteSink {
public:
    explicit NamelessFile(const std::string& parent)
        : output_(parent + "/import-" + randomName()), input_(std::make_shared<InputFile>(output_.path()))
    {
        QFile::remove(QFile::decodeName(output_.path().c_str()));
    }

    void write(std::string_view bytes) override { output_.write(std::exchange(size_, size_ + bytes.size()), bytes); }
    const std::shared_ptr<InputFile>& input() const { return input_; }

private:
    PrivateFile output_;
    std::uint64_t size_ = 0;
    std::shared_ptr<InputFile> input_;
};

/// A file that may only grow. `cp` and a shell's `>` write into the same inode, so a descriptor does not keep them out.
/// A capture's first block has its host and its start in nanoseconds, so the first bytes tell one run from another.
class AppendOnlyBytes final : public ByteSource {
public:
    AppendOnlyBytes(std::shared_ptr<ByteSource> bytes, std::string name)
        : bytes_(std::move(bytes)),
          name_(std::move(name)),
          head_(readHead(headSize)),
          minSize_(bytes_->size().value_or(0))
    {
    }

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override
    {
        const std::size_t count = bytes_->read(offset, buffer);
        size(); // After the read, so that a rewrite cannot come between the check and the bytes.
        return count;
    }

    std::optional<std::uint64_t> size() const override
    {
        std::uint64_t known = minSize_;
        const std::uint64_t size = bytes_->size().value_or(0);
        if (size < known || readHead(head_.size()) != head_) {
            throw Failure("another program has truncated or overwritten " + printable(name_) + " since it was opened");
        }
        while (known < size && !minSize_.compare_exchange_weak(known, size)) {
        }
        return size;
    }

private:
    static constexpr std::size_t headSize = 1024;

    std::string readHead(std::size_t size) const
    {
        std::string head(size, '\0');
        head.resize(bytes_->read(0, head));
        return head;
    }

    std::shared_ptr<ByteSource> bytes_;
    std::string name_;
    std::string head_;
    mutable std::atomic<std::uint64_t> minSize_; ///< The largest that any reader has seen.
};

std::shared_ptr<ByteSource> openRegularFile(const QString& path)
{
    const std::string name = QFile::encodeName(path).toStdString();
    if (const QFileInfo info(path); info.exists() && !info.isFile() && !info.isDir()) {
        // Reading it could block, with no way to cancel.
        throw Failure(printable(name) + " is a pipe or a device: save its contents to a file first");
    }
    return std::make_shared<InputFile>(name);
}

std::unique_ptr<NamelessFile> makeNamelessFile()
{
    if (const std::string cache = cacheFolder(); !cache.empty()) {
        try {
            createPrivateFolders(cache);
            return std::make_unique<NamelessFile>(cache);
        } catch (const Failure& failure) {
            log::fault(failure.what());
        }
    }
    return std::make_unique<NamelessFile>(QFile::encodeName(QDir::tempPath()).toStdString());
}

/// The progress of step `done` out of `steps`, as that of the half of the whole that begins at `from`.
std::function<void(double)> stepOf(const ImportOptions& options, double from, std::size_t done, std::size_t steps)
{
    return [progress = options.progress, from, done, steps](double share) {
        if (progress) {
            progress(from + (static_cast<double>(done) + share) / static_cast<double>(steps) / 2);
        }
    };
}

StoredRecording storedIn(const std::shared_ptr<ByteSource>& file, const QString& title, const Recording& recording)
{
    StoredRecording stored;
    stored.title = title;
    stored.recording = recording;
    stored.open = [file, name = title.toStdString()] {
        return std::make_unique<CaptureReader>(std::make_unique<SharedBytes>(file), name);
    };
    stored.size = [file] { return file->size().value_or(0); };
    return stored;
}

/// The files that were asked for, with what they hold.
class Inputs {
public:
    Inputs(const std::vector<RecordingFile>& files, const ImportOptions& options) : options_(options)
    {
        std::vector<HostRecording> found;
        for (std::size_t done = 0; done < files.size(); ++done) {
            const auto progress = stepOf(options, 0, done, files.size());
            std::ranges::move(open(files[done], progress), std::back_inserter(found));
            progress(1);
        }
        hosts_ = combine(std::move(found));
    }

    std::size_t hostCount() const { return hosts_.size(); }

    StoredRecording store(std::size_t number) const
    {
        const HostRecording& host = hosts_.at(number);
        const File& first = files_.at(host.files.front());
        const QString title = hosts_.size() == 1 && files_.size() == 1 ? first.title : displayText(host.recording.host);
        const auto source = host.open({});
        if (dynamic_cast<const CaptureReader*>(source.get()) == nullptr) {
            return storeRecording(title, *source, options_.stop, stepOf(options_, 0.5, number, hosts_.size()));
        }
        StoredRecording stored = storedIn(first.bytes, first.title, host.recording); // Its warnings name the file.
        stored.title = title;
        stored.mayGrow = true;
        return stored;
    }

private:
    struct File {
        std::shared_ptr<ByteSource> bytes;
        QString title;
    };

    std::vector<HostRecording> open(const RecordingFile& wanted, const std::function<void(double)>& progress)
    {
        const auto bytes = std::make_shared<AppendOnlyBytes>(wanted.open(), wanted.name);
        files_[printable(wanted.name)] = {bytes, wanted.title};
        return openHosts(bytes, wanted.name, {options_.columns, options_.stop, progress});
    }

    const ImportOptions& options_;
    std::map<std::string, File> files_; ///< By their names in HostRecording::files.
    std::vector<HostRecording> hosts_;
};

} // namespace

std::vector<RecordingFile> filesAt(const QStringList& paths)
{
    std::vector<RecordingFile> files;
    for (const QString& path : paths) {
        files.push_back({.name = QFile::encodeName(path).toStdString(),
                         .title = displayText(QFileInfo(path).fileName().toStdString()),
                         .open = [path] { return openRegularFile(path); }});
    }
    return files;
}

StoredRecording openStoredRecording(const QString& path, const ImportOptions& options)
{
    const Inputs inputs(filesAt({path}), options);
    requireOneHost(QFile::encodeName(path).toStdString(), inputs.hostCount());
    return inputs.store(0);
}

std::vector<StoredRecording> openStoredRecordings(const std::vector<RecordingFile>& files, const ImportOptions& options)
{
    const Inputs inputs(files, options);
    std::vector<StoredRecording> hosts;
    hosts.reserve(inputs.hostCount());
    for (std::size_t number = 0; number < inputs.hostCount(); ++number) {
        hosts.push_back(inputs.store(number));
    }
    return hosts;
}

StoredRecording storeRecording(const QString& title, FrameSource& source, const std::stop_token& stop,
                               const std::function<void(double)>& progress)
{
    const auto file = makeNamelessFile();
    const auto writer = makeCaptureWriter(source.recording(), *file);
    while (const FramePtr frame = source.next()) {
        if (stop.stop_requested()) {
            throw Failure("the import was cancelled");
        }
        writer->write(*frame);
        if (progress) {
            progress(source.progress());
        }
    }
    writer->finish();
    StoredRecording stored = storedIn(file->input(), title, source.recording());
    stored.warnings = source.warnings();
    return stored;
}

} // namespace loadline::ui
