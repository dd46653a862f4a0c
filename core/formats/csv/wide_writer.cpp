#include "core/formats/csv/wide_writer.h"

#include "core/formats/csv/csv_text.h"
#include "core/model/control_characters.h"
#include "core/model/error.h"
#include "core/model/text.h"

#include <fmt/format.h>

#include <set>
#include <utility>

namespace loadline {
namespace {

std::string quotedName(std::string_view name)
{
    std::string text = "\"";
    const auto append = [&](std::string_view bytes, bool escaped) {
        for (const char c : bytes) {
            if (escaped) {
                text += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
            } else {
                text.append(c == '"' || c == '\\' ? "\\" : "") += c;
            }
        }
    };
    if (validUtf8(name) == name) {
        forEachCharacter(name, [&](char32_t c, std::string_view bytes) { append(bytes, isControlCharacter(c)); });
    } else {
        for (const char& c : name) {
            append({&c, 1}, static_cast<unsigned char>(c) < 0x20 || static_cast<unsigned char>(c) >= 0x7f);
        }
    }
    return text += '"';
}

std::string bareOrQuoted(const std::string& text)
{
    constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789.:_/-";
    return text.find_first_not_of(plain) == std::string::npos ? text : quotedName(text);
}

/// The PIDs whose series cannot be told apart without start times.
std::set<Pid> reusedPids(const std::vector<NamedSeries>& all)
{
    std::set<Pid> reused;
    std::map<std::pair<Pid, Pid>, TaskId> seen;
    const auto note = [&](Pid pid, Pid tid, TaskId task) {
        if (task && seen.try_emplace({pid, tid}, task).first->second != task) {
            reused.insert(pid);
        }
    };
    for (const NamedSeries& series : all) {
        const Subject& subject = series.subject;
        note(subject.process.id, 0, subject.process);
        note(subject.process.id, subject.thread.id, subject.thread);
    }
    return reused;
}

std::string heading(const NamedSeries& series, const std::string& host, bool withStart)
{
    const Subject& subject = series.subject;
    std::string text(series.metric->id.text());
    if (!host.empty()) {
        text += " host=" + bareOrQuoted(host);
    }
    if (!subject.device.empty()) {
        text += " device=" + bareOrQuoted(subject.device);
    }
    if (subject.thread) {
        text +=
            fmt::format(" pid={} tid={} thread={}", subject.process.id, subject.thread.id, quotedName(series.thread));
    } else if (subject.process) {
        text += fmt::format(" pid={} process={}", subject.process.id, quotedName(series.process));
    }
    if (withStart && series.started().count() >= 0) {
        csv::appendFixed(text += " started_s=", series.started().count(), 3, 2);
    }
    if (!subject.part.empty()) {
        text += " part=" + bareOrQuoted(subject.part);
    }
    return text + fmt::format(" [{}]", symbolOf(series.metric->unit));
}

class WideWriter final : public TextWriter {
public:
    WideWriter(const std::vector<Recording>& hosts, ByteSink& output, std::vector<SeriesIndex> columns,
               csv::Dialect dialect)
        : TextWriter(output), start_(hosts.front().start), dialect_(dialect)
    {
        text() = fmt::format("time{}elapsed_s", dialect.separator);
        std::size_t count = 2;
        for (std::size_t host = 0; host < hosts.size(); ++host) {
            addHost(hosts.size() > 1 ? hosts[host].host : std::string(), std::move(columns[host]));
            count += hosts_.back().cells.size();
            if (count > maxWideColumns || text().size() >= maxWideRowSize) {
                throw Failure("a wide CSV is limited to 4,000,000 columns and a header of 512 MiB; choose fewer series "
                              "or a shorter time, or export the long form");
            }
        }
        text() += '\n';
    }

private:
    struct Cell {
        const Metric* metric = nullptr;
        std::optional<double> value;
    };
    struct Host {
        SeriesIndex columns;
        std::vector<Cell> cells;
        bool inRow = false;
    };

    /// Hosts share a row where their times read the same.
    void append(std::size_t number, const Frame& frame) override
    {
        if (frame.samples.empty()) {
            return;
        }
        Host& host = hosts_[number];
        const auto time = std::chrono::round<std::chrono::milliseconds>(frame.time);
        if (host.inRow || time != time_) {
            endRow();
        }
        time_ = time;
        host.inRow = true;
        for (const Sample& sample : frame.samples) {
            if (const auto column = host.columns.numberOf(sample.series); column && *column < host.cells.size()) {
                host.cells[*column].value = sample.reading.value();
            }
        }
    }

    void appendEnd() override { endRow(); }

    void addHost(const std::string& name, SeriesIndex columns)
    {
        Host& host = hosts_.emplace_back();
        host.columns = std::move(columns);
        const std::vector<NamedSeries> all = host.columns.series();
        const std::set<Pid> reused = reusedPids(all);
        for (const NamedSeries& series : all) {
            csv::appendText(text() += dialect_.separator,
                            heading(series, name, reused.contains(series.subject.process.id)));
            host.cells.push_back({series.metric, std::nullopt});
        }
    }

    void endRow()
    {
        if (!time_) {
            return;
        }
        csv::appendTimeCells(text(), start_, *time_, dialect_);
        for (Host& host : hosts_) {
            host.inRow = false;
            for (Cell& cell : host.cells) {
                text() += dialect_.separator;
                if (const auto value = std::exchange(cell.value, std::nullopt)) {
                    csv::appendValue(text(), *cell.metric, *value, dialect_.point);
                }
            }
        }
        text() += '\n';
    }

    WallTime start_;
    csv::Dialect dialect_;
    std::vector<Host> hosts_;
    std::optional<std::chrono::milliseconds> time_; ///< Of the row that is being filled.
};

} // namespace

std::unique_ptr<HostsSink> makeWideWriter(const std::vector<Recording>& hosts, ByteSink& output,
                                          std::vector<SeriesIndex> columns, bool semicolons)
{
    return std::make_unique<WideWriter>(hosts, output, std::move(columns), csv::Dialect::of(semicolons));
}

} // namespace loadline
