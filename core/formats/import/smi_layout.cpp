#include "core/formats/import/layout.h"
#include "core/formats/import/numbers.h"
#include "core/formats/import/smi_fields.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace loadline::importing {
namespace {

using namespace std::chrono_literals;
using Column = std::optional<std::size_t>;

constexpr std::size_t mostGpus = 1024;
constexpr Nanoseconds pollStep = 250ms; ///< The most between two rows of one poll.
constexpr std::string_view indexAdvice = "Log again with index or uuid in the query";

/// How rows that do not name their GPU fall into polls.
struct Rhythm {
    std::size_t gpus = 1;
    Nanoseconds pause{}; ///< Rows further apart than this are of different polls.
};

/// nvidia-smi prints all GPUs in a burst and then sleeps. None if there are bursts, but not all of one size.
std::optional<Rhythm> findRhythm(const std::vector<WallTime>& times)
{
    std::vector<Nanoseconds> steps;
    for (std::size_t row = 1; row < times.size(); ++row) {
        steps.push_back(std::chrono::abs(times[row] - times[row - 1]));
    }
    for (std::size_t gpus = 2; gpus <= std::min<std::size_t>(steps.size(), 32); ++gpus) {
        Nanoseconds within{};
        Nanoseconds between = 24h;
        for (std::size_t step = 0; step < steps.size(); ++step) {
            if ((step + 1) % gpus == 0) {
                between = std::min(between, steps[step]);
            } else {
                within = std::max(within, steps[step]);
            }
        }
        // One long step may be a break in a fast log of one GPU, so slow bursts have to come three times.
        if (within <= (times.size() >= 3 * gpus ? pollStep : 5ms) && between > 2 * within + 2ms) {
            return Rhythm{gpus, (within + between) / 2};
        }
    }
    if (steps.empty()) {
        return Rhythm{};
    }
    std::ranges::sort(steps);
    const Nanoseconds longStep = steps[(steps.size() - 1) * 19 / 20];
    const bool bursts = steps[steps.size() / 4] <= std::clamp<Nanoseconds>(longStep / 5, 2ms, pollStep);
    return bursts ? std::nullopt : std::optional(Rhythm{});
}

/// nvidia-smi writes the domain with eight digits, and sysfs with four.
std::string pciAddress(std::string_view cell)
{
    return folded(cell.substr(cell.find(':') == 8 && cell.starts_with("0000") ? 4 : 0));
}

class SmiLayout final : public Layout {
public:
    SmiLayout(const Table& table, Notes& notes) : table_(table), notes_(notes)
    {
        for (const std::string& heading : table.headings) {
            unused_.push_back(columnName(heading));
        }
        time_ = claim({"timestamp"});
        pid_ = claim({"pid"});
        index_ = claim({"index"});
        uuid_ = claim({"uuid", "gpu_uuid"});
        bus_ = claim({"pci.bus_id", "gpu_bus_id"});
        serial_ = claim({"serial", "gpu_serial"});
        driver_ = claim({"driver_version"});
        process_ = pid_ ? claim({"process_name", "name"}) : std::nullopt;
        name_ = claim({"gpu_name", "name"});
        if (!time_) {
            throw BadRow("this nvidia-smi log does not say when its rows were read. Add timestamp to the query");
        }
        claimValues();
        std::erase(unused_, "");
        if (!unused_.empty()) {
            const std::size_t more = unused_.size() - 1;
            notes.add("column",
                      "no metric for the field " + shown(unused_.front()) +
                          (more > 0 ? fmt::format(" and {} more, which are left out", more) : ", which is left out"));
        }
    }

    Record read(const Row& given) override
    {
        const Row row = fitted(given);
        const WallTime time = readClock(cellAt(row, time_));
        const DeviceInfo device = identify(row, time);
        const TaskId process{readId(cellAt(row, pid_), table_.decimalMark)};
        if (pid_ && !process) {
            throw BadRow("the row has no pid");
        }
        joinPoll({device.id, process.id}, time);
        Record record{.time = pollTime_ - start(), .device = device};
        const std::string_view path = known(row, process_);
        for (const auto& [column, field] : values_) {
            const Metric& target = metric(field->metric);
            // Read first: with GCC 12, a throw from within the nested braces below frees their strings twice.
            const Reading reading = readValue(bare(row.cells[column]), *field, target);
            record.entries.push_back({
                .metric = &target,
                .subject = {.device = device.id, .process = process, .part = std::string(field->part)},
                .processName = std::string(programName(path)),
                .reading = reading,
                .method = "nvidia-smi",
            });
        }
        return record;
    }

    WallTime start() const override { return start_.value_or(WallTime()); }

private:
    Column claim(std::initializer_list<std::string_view> names)
    {
        for (const std::string_view name : names) {
            if (const auto found = std::ranges::find(unused_, name); found != unused_.end()) {
                found->clear();
                return static_cast<std::size_t>(found - unused_.begin());
            }
        }
        return std::nullopt;
    }

    void claimValues()
    {
        std::multimap<const SmiField*, std::size_t> bestFirst;
        for (std::size_t column = 0; column < unused_.size(); ++column) {
            if (const SmiField* field = findSmiField(unused_[column])) {
                requireUnit(columnUnit(table_.headings[column]), *field, table_.headings[column]);
                bestFirst.emplace(field, column);
            }
        }
        std::set<std::pair<std::string_view, std::string_view>> series;
        for (const auto& [field, column] : bestFirst) {
            if (field->metric.starts_with("process.") == pid_.has_value() &&
                series.emplace(field->metric, field->part).second) {
                values_.emplace_back(column, field);
                unused_[column].clear();
            }
        }
        if (values_.empty()) {
            throw BadRow("no field holds a figure that Loadline knows, such as utilization.gpu or memory.used, or "
                         "used_gpu_memory with a pid");
        }
    }

    static void requireUnit(std::string_view unit, const SmiField& field, std::string_view cell)
    {
        if (!unit.empty() && folded(unit) != folded(field.unit)) {
            throw BadRow(
                fmt::format("{} does not fit the field {}, which is in {}", shown(bare(cell)), field.name, field.unit));
        }
    }

    static std::string_view known(const Row& row, Column column)
    {
        return isMissing(cellAt(row, column)) ? std::string_view() : bare(cellAt(row, column));
    }

    /// Of a path, which some programs follow with their options.
    static std::string_view programName(std::string_view path)
    {
        path = path.substr(0, path.find(" -"));
        return path.substr(path.find_last_of("/\\") + 1);
    }

    /// nvidia-smi quotes nothing, so a comma in a process's name splits it.
    Row fitted(Row row) const
    {
        const std::size_t columns = table_.headings.size();
        while (process_ && row.cells.size() > columns && !row.cells[*process_ + 1].starts_with(' ') &&
               !bare(row.cells.back()).empty()) {
            row.cells[*process_] += table_.separator + row.cells[*process_ + 1];
            row.cells.erase(row.cells.begin() + static_cast<std::ptrdiff_t>(*process_) + 1);
        }
        requireFit(row, table_);
        if (row.cells.size() < columns && !bare(table_.headings[row.cells.size()]).empty()) {
            throw BadRow(fmt::format("the row has {} cells, but there are {} columns", row.cells.size(), columns));
        }
        row.cells.resize(columns);
        return row;
    }

    WallTime readClock(std::string_view cell)
    {
        const Stamp stamp = readTime(cell, table_.dateOrder);
        WallTime time = std::chrono::round<std::chrono::milliseconds>(stamp.time) + clockChange_;
        if (!start_) {
            noteFirstTime(stamp, cell, notes_);
            start_ = previous_ = time;
        }
        if (!stamp.zoned && previous_ - time > 55min && previous_ - time <= 1h) {
            notes_.add("clock", "the clock goes back an hour, as when summer time ends; the times go on without it");
            clockChange_ += 1h;
            time += 1h;
        }
        if (time < previous_) {
            throw BadRow(shown(bare(cell)) + " is earlier than the row before. Sort the rows by time");
        }
        coarse_ = stamp.resolution >= 1s;
        step_ = time - std::exchange(previous_, time);
        return time;
    }

    DeviceInfo identify(const Row& row, WallTime time)
    {
        DeviceInfo device{.id = std::string(known(row, uuid_)),
                          .name = std::string(known(row, name_)),
                          .driver = std::string(trimmed("nvidia " + std::string(known(row, driver_)))),
                          .pciAddress = pciAddress(known(row, bus_))};
        const bool indexed = !known(row, index_).empty();
        device.index = readId(known(row, index_), table_.decimalMark);
        if (device.id.empty()) {
            device.id = !device.pciAddress.empty() || indexed ? device.pciAddress : known(row, serial_);
        }
        if (device.id.empty()) {
            device.index = indexed || pid_ ? device.index : positionInPoll(time);
            device.id = fmt::format("gpu{}", device.index);
        } else if (!indexed) {
            device.index = static_cast<int>(devices_.size());
        }
        if (devices_.size() > mostGpus || device.id.size() + device.name.size() + device.driver.size() > 4096) {
            throw BadRow("the log is past the limit of 1,024 GPUs, or of 4 KiB for the names of one");
        }
        const DeviceInfo& first = devices_.try_emplace(device.id, device).first->second;
        if (!device.name.empty() && !first.name.empty() && folded(device.name) != folded(first.name)) {
            throw BadRow(fmt::format("{} cannot be told from {}. {}", shown(device.name), shown(first.name),
                                     pid_ ? "Log again with gpu_uuid in the query" : indexAdvice));
        }
        return first;
    }

    int positionInPoll(WallTime time)
    {
        if (!rhythm_) {
            rhythm_ = findRhythm(table_.firstTimes);
            if (!rhythm_ || (coarse_ && rhythm_->gpus > 1 && !table_.timesFromDateLines)) {
                throw BadRow(fmt::format("the log is ambiguous: rows come at almost the same time, and nothing says "
                                         "which GPU each is of. {}",
                                         indexAdvice));
            }
            if (rhythm_->gpus > 1) {
                notes_.add("gpus", fmt::format("no column names the GPU; the rows come in bursts of {0}, so they are "
                                               "read as {0} GPUs in that order",
                                               rhythm_->gpus));
            }
        }
        const std::size_t position = rows_++ % rhythm_->gpus;
        if (rhythm_->gpus > 1 && time != start() && (position == 0) != (step_ > rhythm_->pause)) {
            throw BadRow(fmt::format("the row breaks the bursts of {}, and nothing says which GPU it is of. {}",
                                     rhythm_->gpus, indexAdvice));
        }
        return static_cast<int>(position);
    }

    /// The rows of one poll differ by milliseconds, and all get the time of the first.
    void joinPoll(const std::pair<std::string, Pid>& subject, WallTime time)
    {
        if (polled_.empty() || polled_.contains(subject) || step_ > (pid_ ? 20ms : pollStep)) {
            polled_.clear();
            pollTime_ = time;
        }
        polled_.insert(subject);
    }

    Reading readValue(std::string_view cell, const SmiField& field, const Metric& target) const
    {
        if (isMissing(cell) || cell == "ERR!") {
            const std::string text = folded(cell);
            const auto says = [&text](std::string_view word) { return text.find(word) != std::string::npos; };
            const GapReason reason = says("permission")                             ? GapReason::Denied
                                     : says("err") || says("lost") || says("reset") ? GapReason::Failed
                                                                                    : GapReason::Unsupported;
            return Gap{reason, "nvidia-smi gave " + (cell.empty() ? "no value" : std::string(cell.substr(0, 80))), {}};
        }
        const Number number = readNumber(cell, table_.decimalMark);
        requireUnit(number.unit, field, cell);
        if (field.unit != "W" && number.value != std::floor(number.value)) {
            throw BadRow(fmt::format("{} does not fit the field {}, which nvidia-smi gives in whole {}", shown(cell),
                                     field.name, field.unit));
        }
        return {checkedValue(number.value * (field.unit == "MiB" ? 1024 * 1024 : 1), target, cell),
                number.step > 1 ? Qualifier::Approximate : Qualifier::None};
    }

    const Table& table_;
    Notes& notes_;
    std::vector<std::string> unused_;
    Column time_, pid_, index_, uuid_, bus_, serial_, driver_, process_, name_;
    std::vector<std::pair<std::size_t, const SmiField*>> values_;
    std::map<std::string, DeviceInfo> devices_;

    std::optional<WallTime> start_;
    WallTime previous_;
    Nanoseconds step_{}; ///< From the row before.
    Nanoseconds clockChange_{};
    bool coarse_ = false; ///< The time has no fraction of a second.
    std::optional<Rhythm> rhythm_;
    std::size_t rows_ = 0;
    std::set<std::pair<std::string, Pid>> polled_;
    WallTime pollTime_;
};

} // namespace

std::unique_ptr<Layout> makeSmiLayout(const Table& table, Notes& notes)
{
    return std::make_unique<SmiLayout>(table, notes);
}

} // namespace loadline::importing
