#include "core/formats/import/text_import.h"

#include "core/formats/import/frame_builder.h"
#include "core/formats/import/pass.h"
#include "core/formats/import/smi/smi_log.h"
#include "core/formats/import/survey.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::importing {
namespace {

constexpr std::string_view whatIsRead =
    "Loadline reads its own CSV, nvidia-smi's tables, dmon, pmon and CSV queries, and amd-smi's CSV. To make a log, "
    "run \"nvidia-smi --query-gpu=timestamp,uuid,utilization.gpu,memory.used,power.draw --format=csv -l 1 >gpu.csv\" "
    "or \"amd-smi metric --csv --watch 1 >gpu.csv\"";

/// Text is read more than once, so what a pipe gives has to be kept.
class DrainedPipe final : public ByteSource {
public:
    DrainedPipe(ByteSource& pipe, const std::string& name)
    {
        constexpr std::size_t limit = std::size_t{64} << 20;
        std::string piece(std::size_t{1} << 16, '\0');
        while (const std::size_t count = pipe.read(bytes_.size(), piece)) {
            if (bytes_.size() + count > limit) {
                throw Failure(name + " is no capture, and is past the limit of 64 MiB for text from a pipe. Save it "
                                     "to a file first");
            }
            bytes_.append(piece, 0, count);
        }
    }

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override
    {
        return bytes_.copy(buffer.data(), buffer.size(), offset);
    }
    std::optional<std::uint64_t> size() const override { return bytes_.size(); }

private:
    std::string bytes_;
};

/// A file that has been checked, with what the frames of each of its hosts need to know ahead.
struct CheckedText {
    struct Host {
        Recording recording;
        std::optional<SeriesPlan> plan;
        Nanoseconds shift{};
    };

    std::shared_ptr<ByteSource> bytes;
    std::uint64_t size = 0;
    std::string name;
    Table table;
    std::optional<SmiLog> log; ///< If the text is no CSV. Of `table`, only the format is then set.
    std::map<std::string, Host> hosts;
    std::vector<std::string> warnings;

    std::string located(std::size_t line, std::string_view text) const
    {
        return fmt::format("{}, line {}: {}", name, line, text);
    }

    std::unique_ptr<RecordSource> read(Notes& notes, std::optional<std::string> only = std::nullopt) const
    {
        return log ? readSmiLog(*bytes, size, *log, notes, std::move(only))
                   : std::make_unique<Pass>(*bytes, size, table, notes, std::move(only));
    }
};

/// The passes that come before the first frame.
class Check {
public:
    Check(CheckedText& file, const ImportOptions& options) : file_(file), options_(options) {}

    void run()
    {
        try {
            findFormat();
            if (!file_.log) {
                survey();
            }
            notes_ = {};
            plan();
        } catch (const BadRow& problem) {
            throw Failure(file_.located(notes_.line(), problem.what()));
        }
        for (const auto& [topic, note] : notes_.all()) {
            file_.warnings.push_back(file_.located(note.line, note.text) +
                                     (note.count > 1 ? fmt::format(" ({} more like it)", note.count - 1) : ""));
        }
    }

private:
    void report(double progress)
    {
        if (options_.stop.stop_requested()) {
            throw Failure("stopped reading " + file_.name);
        }
        if (options_.progress && progress > reported_) {
            reported_ = progress;
            options_.progress(progress);
        }
    }

    /// A CSV header decides, if it has a column of times: a job may print a query, or a "metric | value" of its own.
    void findFormat()
    {
        std::optional<Table> table;
        std::optional<std::string> problem;
        try {
            table = findTable(*file_.bytes, file_.size, options_.columns, notes_);
        } catch (const BadRow& error) {
            problem = file_.located(notes_.line(), error.what());
        }
        const bool timed = table && (table->timeColumn() || table->find("elapsed_s"));
        if (!timed || table->timesFromDateLines) {
            file_.log = findSmiLog(*file_.bytes, file_.size, options_.columns);
        }
        if (file_.log && timed && file_.log->sparse) {
            file_.log.reset();
        }
        if (file_.log) {
            file_.table.format = Format::Smi;
        } else if (table) {
            file_.table = std::move(*table);
        } else if (problem) {
            throw UnknownColumns(*problem);
        } else {
            throw Failure(fmt::format("{} is not a Loadline capture or a known log. {}", file_.name, whatIsRead));
        }
    }

    void survey()
    {
        DataRows rows(*file_.bytes, file_.size, file_.table, notes_);
        Survey survey(file_.table);
        for (const Row* row = rows.next(); row != nullptr && survey.add(*row); row = rows.next()) {
            report(rows.progress() / 4);
        }
        survey.finish();
    }

    void plan()
    {
        Table& table = file_.table;
        notes_.moveTo(table.firstLine);
        if (table.format == Format::Wide) {
            table.hostColumns = findHostColumns(table, notes_);
        }
        const auto pass = file_.read(notes_);
        while (const auto record = pass->next()) {
            auto& plan = file_.hosts[pass->host()].plan;
            (plan ? *plan : plan.emplace(table.format)).add(*record, notes_);
            report(0.25 + pass->progress() * 0.75);
        }
        std::erase_if(file_.hosts, [](const auto& entry) { return entry.second.plan->empty(); });
        if (file_.hosts.empty()) {
            const auto damage = notes_.all().find("damage");
            const std::string cause = damage != notes_.all().end()
                                          ? fmt::format("; line {}: {}", damage->second.line, damage->second.text)
                                      : file_.log ? fmt::format(". {}", whatIsRead)
                                                  : "";
            throw Failure(file_.name + " has a header but no readings" + cause);
        }
        // Without elapsed_s, the first row is at 0, and the span of its readings lies before that.
        const bool counted = table.format != Format::Smi && table.find("elapsed_s");
        for (auto& [name, host] : file_.hosts) {
            host.shift = counted ? Nanoseconds{0} : host.plan->tick();
            host.recording.host = file_.log && file_.hosts.size() == 1 ? "" : name;
            host.recording.start = pass->startOf(name) - host.shift;
        }
    }

    CheckedText& file_;
    const ImportOptions& options_;
    Notes notes_;
    double reported_ = 0;
};

class TextImport final : public FrameSource {
public:
    TextImport(std::shared_ptr<const CheckedText> file, const std::string& host)
        : file_(std::move(file)),
          host_(file_->hosts.at(host)),
          builder_(*host_.plan, file_->table.format, host_.shift),
          pass_(file_->read(notes_, host))
    {
    }

    const Recording& recording() const override { return host_.recording; }
    double progress() const override { return pass_ ? pass_->progress() : 1; }

    /// They are about the whole file, so only its first host has them.
    std::vector<std::string> warnings() const override
    {
        return &host_ == &file_->hosts.begin()->second ? file_->warnings : std::vector<std::string>();
    }

    FramePtr next() override
    {
        try {
            FramePtr frame = builder_.take();
            for (; !frame && pass_; frame = builder_.take()) {
                if (const auto record = pass_->next()) {
                    builder_.add(*record);
                } else {
                    builder_.finish();
                    pass_.reset();
                }
            }
            return frame;
        } catch (const BadRow& problem) {
            throw Failure(file_->located(notes_.line(), problem.what()));
        }
    }

private:
    std::shared_ptr<const CheckedText> file_;
    const CheckedText::Host& host_;
    Notes notes_;
    FrameBuilder builder_;
    std::unique_ptr<RecordSource> pass_;
};

} // namespace

std::vector<HostRecording> openText(std::shared_ptr<ByteSource> bytes, std::string_view name,
                                    const ImportOptions& options)
{
    const auto file = std::make_shared<CheckedText>();
    file->name = printable(name);
    file->bytes = bytes->size() ? std::move(bytes) : std::make_shared<DrainedPipe>(*bytes, file->name);
    file->size = *file->bytes->size();
    Check(*file, options).run();
    std::vector<HostRecording> hosts;
    for (const auto& entry : file->hosts) {
        HostRecording& host = hosts.emplace_back();
        host.recording = entry.second.recording;
        host.files = {file->name};
        host.open = [file, hostName = entry.first](Nanoseconds) {
            return std::make_unique<TextImport>(file, hostName);
        };
    }
    return hosts;
}

} // namespace loadline::importing
