#include "core/formats/capture/frames_block.h"

#include "core/model/foreign_metrics.h"
#include "core/model/resolution.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>
#include <utility>

namespace loadline::capture {
namespace {

enum FramesTag : std::uint8_t { Recap = 1, Times, Changes, Note, Ids, Decimals, Runs, Spans, Lows, Highs };
enum ChangesTag : std::uint8_t { Row = 1, RowChanges };

// What a series has in a frame. Each state from firstNote on stands for one of the block's notes.
constexpr std::uint64_t absent = 0;
constexpr std::uint64_t plainValue = 1;
constexpr std::uint64_t firstNote = 2;

// A difference is split in two: its low byte is noise, and the rest compresses well when it is kept apart.
constexpr int lowBits = 8;

/// Takes one series after another from the streams of a block.
class ColumnDecoder {
public:
    ColumnDecoder(const BlockHeader& header, std::string_view contents, const Record& record)
        : after_(toMicroseconds(header.after)),
          decimals_(record.bytes(Decimals)),
          runs_(record.bytes(Runs)),
          spans_(record.bytes(Spans)),
          lows_(record.bytes(Lows)),
          highs_(record.bytes(Highs))
    {
        forEachField(contents, Note, [&](std::string_view note) {
            notes_.push_back(decodeNote(note));
            requireAtMost(notes_.size(), maxRecords, "gaps of different wording in a block");
        });
    }

    void decode(SeriesId series, bool keep, std::vector<Frame>& frames)
    {
        stepsPerUnit_ = stepsPerUnit(decodeDecimals(static_cast<std::int64_t>(takeVarint(decimals_))));
        steps_ = 0;
        std::int64_t lastTime = after_;
        for (std::span<Frame> rest = frames; !rest.empty();) {
            const std::uint64_t state = takeVarint(runs_);
            const std::uint64_t length = takeVarint(runs_);
            require(0 < length && length <= rest.size() && state < firstNote + notes_.size());
            const std::span<Frame> filled = rest.first(state == absent ? 0 : length);
            samples_ += filled.size();
            requireAtMost(samples_, maxSamplesInBlock, "samples in a block");
            for (Frame& frame : filled) {
                const std::int64_t time = toMicroseconds(frame.time);
                const Nanoseconds span = fromMicroseconds(plus(time - lastTime, unzigzag(takeVarint(spans_))));
                lastTime = time;
                Reading reading = takeReading(state);
                if (keep) {
                    frame.samples.push_back({series, span, std::move(reading)});
                }
            }
            rest = rest.subspan(length);
        }
    }

private:
    Reading takeReading(std::uint64_t state)
    {
        const Reading* note = state == plainValue ? nullptr : &notes_[state - firstNote];
        if (note != nullptr && note->gap() != nullptr) {
            return *note;
        }
        const auto low = static_cast<std::uint8_t>(takeBytes(lows_, 1).front());
        steps_ = plus(steps_, unzigzag(takeVarint(highs_) << lowBits | low));
        return {static_cast<double>(steps_) / stepsPerUnit_, note != nullptr ? note->qualifier() : Qualifier::None};
    }

    std::int64_t after_;
    std::string_view decimals_;
    std::string_view runs_;
    std::string_view spans_;
    std::string_view lows_;
    std::string_view highs_;
    std::vector<Reading> notes_;
    std::size_t samples_ = 0;
    double stepsPerUnit_ = 1;
    std::int64_t steps_ = 0;
};

std::vector<Frame> decodeTimes(const BlockHeader& header, std::string_view times)
{
    std::vector<Frame> frames;
    std::int64_t time = toMicroseconds(header.after);
    for (std::int64_t interval = 0; !times.empty();) {
        interval = plus(interval, unzigzag(takeVarint(times)));
        require(interval > 0);
        time = plus(time, interval);
        frames.push_back({.time = fromMicroseconds(time)});
        requireAtMost(frames.size(), maxFramesInBlock, "frames in a block");
    }
    require(!frames.empty() && frames.back().time == header.until);
    return frames;
}

} // namespace

FramesEncoder::FramesEncoder(Nanoseconds after, std::string recap)
    : after_(after), recap_(std::move(recap)), lastTime_(toMicroseconds(after))
{
}

bool FramesEncoder::canHold(const Frame& frame) const
{
    return !hasForeignValues_ || std::ranges::all_of(frame.samples, [this](const Sample& sample) {
        const auto found = columns_.find(sample.series);
        const auto value = sample.reading.value();
        if (found == columns_.end() || !value) {
            return true;
        }
        const Column& column = found->second;
        const int decimals = std::max(column.decimals, decimalsFor(*column.metric, *value));
        return std::max(column.largest, std::abs(*value)) <= maxStepCount * fromSteps(1, decimals);
    });
}

void FramesEncoder::add(const Frame& frame, std::string_view changes, const Directory& directory)
{
    const std::int64_t interval = toMicroseconds(frame.time) - lastTime_;
    putVarint(times_, zigzag(interval - lastInterval_));
    lastInterval_ = interval;
    lastTime_ += interval;
    if (!changes.empty()) {
        repeated_.record(Changes,
                         RecordWriter().number(Row, static_cast<std::int64_t>(frames_)).text(RowChanges, changes));
        changes_ += changes;
    }
    for (const SeriesInfo& series : frame.series) { // It may be of another metric now.
        if (const auto kept = columns_.find(series.id); kept != columns_.end() && kept->second.rows == 0) {
            columns_.erase(kept);
        }
    }
    auto column = columns_.begin();
    for (const Sample& sample : frame.samples) {
        if (column == columns_.end() || column->first != sample.series) {
            column = columns_.find(sample.series);
        }
        if (column == columns_.end()) {
            const SeriesInfo* info = directory.series(sample.series);
            if (info == nullptr) {
                continue;
            }
            const Column fresh{.metric = info->metric, .lastTime = toMicroseconds(after_)};
            column = columns_.emplace(sample.series, fresh).first;
        }
        addSample((column++)->second, sample);
    }
    ++frames_;
}

void FramesEncoder::startNext()
{
    FramesEncoder next(fromMicroseconds(lastTime_), std::move(changes_));
    next.columns_ = std::move(columns_);
    for (auto column = next.columns_.begin(); column != next.columns_.end();) {
        if (column->second.rows == 0) {
            column = next.columns_.erase(column);
        } else {
            Column& kept = column->second;
            kept.values.clear(); // Its room is used again.
            kept = {.metric = kept.metric, .lastTime = lastTime_, .values = std::move(kept.values)};
            ++column;
        }
    }
    *this = std::move(next);
}

void FramesEncoder::Column::extend(std::uint64_t state, std::size_t length)
{
    if (length == 0) {
        return;
    }
    if (state != openState && openLength > 0) {
        putVarint(runs, openState);
        putVarint(runs, openLength);
        openLength = 0;
    }
    openState = state;
    openLength += length;
    rows += length;
}

void FramesEncoder::addSample(Column& column, const Sample& sample)
{
    const std::uint64_t state = stateOf(sample.reading, column.openState);
    column.extend(absent, frames_ - column.rows);
    column.extend(state, 1);
    putVarint(column.spans, zigzag(toMicroseconds(sample.span) - (lastTime_ - column.lastTime)));
    column.lastTime = lastTime_;
    if (const auto value = sample.reading.value()) {
        column.values.push_back(*value);
        if (isForeign(*column.metric)) {
            column.decimals = std::max(column.decimals, decimalsFor(*column.metric, *value));
            column.largest = std::max(column.largest, std::abs(*value));
            hasForeignValues_ = true;
        }
    }
    ++samples_;
}

std::uint64_t FramesEncoder::stateOf(const Reading& reading, std::uint64_t likely)
{
    if (reading.gap() == nullptr && reading.qualifier() == Qualifier::None) {
        return plainValue;
    }
    if (likely >= firstNote && notes_[likely - firstNote] == reading) {
        return likely;
    }
    const RecordWriter note = encodeNote(reading);
    const auto [entry, added] = noteStates_.try_emplace(note.bytes(), firstNote + notes_.size());
    if (added) {
        notes_.push_back(reading);
        repeated_.record(Note, note);
    }
    return entry->second;
}

std::array<std::string, 3> FramesEncoder::contents() const
{
    std::string ids;
    std::string decimals;
    std::string runs;
    std::string spans;
    std::string lows;
    std::string highs;
    std::uint64_t nextId = 0;
    for (const auto& [series, column] : columns_) {
        if (column.rows == 0) {
            continue;
        }
        putVarint(ids, series - nextId);
        nextId = std::uint64_t{series} + 1;
        runs += column.runs;
        putVarint(runs, column.openState);
        putVarint(runs, column.openLength);
        if (column.rows < frames_) {
            putVarint(runs, absent);
            putVarint(runs, frames_ - column.rows);
        }
        spans += column.spans;
        const int places = isForeign(*column.metric) ? column.decimals : column.metric->decimals;
        putVarint(decimals, static_cast<std::uint64_t>(places));
        std::int64_t lastSteps = 0;
        for (const double value : column.values) {
            const std::int64_t steps = toSteps(value, places);
            const std::uint64_t difference = zigzag(minus(steps, std::exchange(lastSteps, steps)));
            lows.push_back(static_cast<char>(difference));
            putVarint(highs, difference >> lowBits);
        }
    }
    RecordWriter record = repeated_;
    record.text(Recap, recap_).text(Times, times_).text(Ids, ids).text(Decimals, decimals).text(Runs, runs);
    record.text(Spans, spans);
    return {record.bytes(), RecordWriter().text(Lows, lows).bytes(), RecordWriter().text(Highs, highs).bytes()};
}

std::vector<Frame> decodeFrames(const BlockHeader& header, std::string_view contents, bool withRecap,
                                ChangeDecoder& changes)
{
    const Record record(contents);
    std::vector<Frame> frames = decodeTimes(header, record.bytes(Times));
    if (withRecap) {
        changes.decode(record.bytes(Recap), frames.front());
    }
    forEachField(contents, Changes, [&](std::string_view bytes) {
        const Record entry(bytes);
        const auto row = static_cast<std::size_t>(entry.number(Row));
        require(row < frames.size());
        changes.decode(entry.bytes(RowChanges), frames[row]);
    });
    return frames;
}

std::size_t streamBytes(std::string_view contents)
{
    const Record record(contents);
    std::size_t size = 0;
    for (const FramesTag tag : {Times, Ids, Decimals, Runs, Spans, Lows, Highs}) {
        size += record.bytes(tag).size();
    }
    return std::min(size, 3 * maxSamplesInBlock); // A sample that packs well takes three bytes at most.
}

void decodeSamples(const BlockHeader& header, std::string_view contents, const Directory& directory,
                   std::vector<Frame>& frames)
{
    const Record record(contents);
    std::unordered_set<SeriesId> declared;
    for (Frame& frame : frames) {
        for (const SeriesInfo& series : frame.series) {
            declared.insert(series.id);
        }
        frame.samples.reserve(std::min(record.bytes(Spans).size(), maxSamplesInBlock) / frames.size());
    }
    ColumnDecoder columns(header, contents, record);
    std::uint64_t nextId = 0;
    for (std::string_view ids = record.bytes(Ids); !ids.empty();) {
        const std::uint64_t id = nextId + takeVarint(ids);
        require(nextId <= id && id <= std::numeric_limits<SeriesId>::max());
        nextId = id + 1;
        const auto series = static_cast<SeriesId>(id);
        columns.decode(series, directory.series(series) != nullptr || declared.contains(series), frames);
    }
}

} // namespace loadline::capture
