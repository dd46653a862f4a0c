#include "core/formats/import/layout.h"
#include "core/formats/import/smi/log_times.h"
#include "core/formats/import/smi/smi_fields.h"
#include "core/formats/import/smi/smi_polls.h"
#include "core/formats/import/text/numbers.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::importing {
namespace {

using namespace std::chrono_literals;
using Column = std::optional<std::size_t>;

constexpr Nanoseconds pollStep = 250ms;  ///< The most that is usual between two rows of one poll.
constexpr Nanoseconds shortestLoop = 1s; ///< That of `nvidia-smi -l`.
constexpr std::string_view indexAdvice = "Log again with index or uuid in the query";

/// How rows that do not name their GPU fall into polls.
struct Rhythm {
    std::size_t gpus = 1;
    Nanoseconds pause{}; ///< Rows further apart than this are of different polls.
    Nanoseconds step{};  ///< The longest within a burst.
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
        if ((within <= 5ms || times.size() >= 3 * gpus) && between > 2 * within + 2ms) {
            return Rhythm{gpus, (within + between) / 2, within};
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

class SmiLayout final : public Layout {
public:
    SmiLayout(const Table& table, Notes& notes) : table_(table), notes_(notes), times_(table, notes)
    {
        SmiHeader header(table);
        time_ = header.claim({"timestamp"});
        pid_ = header.claim({"pid"});
        index_ = header.claim({"index"});
        uuid_ = header.claim({"uuid", "gpu_uuid"});
        bus_ = header.claim({"pci.bus_id", "gpu_bus_id"});
        serial_ = header.claim({"serial", "gpu_serial"});
        driver_ = header.claim({"driver_version"});
        process_ = pid_ ? header.claim({"process_name", "name"}) : std::nullopt;
        name_ = header.claim({"gpu_name", "name"});
        if (!time_) {
            throw BadRow("this nvidia-smi log does not say when its rows were read. Add timestamp to the query. For a "
                         "log that is finished, add a column timestamp with the seconds since its start. Lines "
                         "of date(1) count only in English or in numbers");
        }
        values_ = header.claimValues(smiQuery(), pid_.has_value());
        if (values_.empty()) {
            throw BadRow("no field holds a figure that Loadline knows, such as utilization.gpu or memory.used, or "
                         "used_gpu_memory with a pid");
        }
        for (SmiColumn& column : values_) {
            const std::string_view unit = columnUnit(table.headings[column.index]);
            if (folded(unit) == "gib") {
                column.useGibForMib();
            }
            column.requireUnit(unit, table.headings[column.index]);
        }
        header.noteUnused(notes);
    }

    Record read(const Row& given) override
    {
        const Row row = fitted(given);
        const WallTime time = readClock(cellAt(row, time_));
        const DeviceInfo& device = identify(row, time);
        const TaskId process{readId(cellAt(row, pid_), table_.decimalMark)};
        if (pid_ && !process) {
            throw BadRow("the row has no pid");
        }
        // The rows of one poll differ by milliseconds, and all get the time of the first.
        if (members_.add(&device, process.id, clock_.step() > (pid_ ? 20ms : maxStepInPoll()))) {
            pollTime_ = time;
        }
        Record record{.time = pollTime_ - start(), .device = &device};
        const std::string_view name = smiProgramName(known(row, process_));
        record.entries.reserve(values_.size());
        for (const SmiColumn& column : values_) {
            column.add(record, column.read(cellAt(row, column.index), table_.decimalMark), device.id, process, name);
        }
        return record;
    }

    WallTime start() const override { return clock_.start().value_or(WallTime()); }

private:
    static std::string_view known(const Row& row, Column column)
    {
        return isMissing(cellAt(row, column)) ? std::string_view() : bare(cellAt(row, column));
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
        requireAllCells(row, table_);
        return row;
    }

    WallTime readClock(std::string_view cell)
    {
        const Stamp stamp = times_.read(cell);
        coarse_ = stamp.resolution >= 1s;
        return clock_.advance(stamp, cell, notes_);
    }

    const DeviceInfo& identify(const Row& row, WallTime time)
    {
        DeviceInfo device{.id = std::string(known(row, uuid_)),
                          .name = std::string(known(row, name_)),
                          .driver = std::string(trimmed("nvidia " + std::string(known(row, driver_)))),
                          .pciAddress = smiPciAddress(known(row, bus_))};
        const bool indexed = !known(row, index_).empty();
        device.index = readId(known(row, index_), table_.decimalMark);
        if (device.id.empty()) {
            device.id = !device.pciAddress.empty() || indexed ? device.pciAddress : known(row, serial_);
        }
        if (device.id.empty()) {
            device.index = indexed || pid_ ? device.index : positionInPoll(time);
            device.id = idOfGpuIndex(device.index);
        } else if (!indexed) {
            device.index = static_cast<int>(devices_.size());
        }
        return devices_.add(device, pid_ ? "Log again with gpu_uuid in the query" : indexAdvice);
    }

    Nanoseconds maxStepInPoll() const { return std::max(pollStep, rhythm_ ? rhythm_->step : pollStep); }

    std::vector<WallTime> firstTimes() const
    {
        Notes unused;
        ColumnTimes reader(table_, unused);
        std::vector<WallTime> times;
        try {
            for (const std::string& cell : table_.firstTimes) {
                times.push_back(reader.read(cell).time);
            }
        } catch (const BadRow&) {
            return times; // It is reported, with its line, when that row is read.
        }
        return times;
    }

    int positionInPoll(WallTime time)
    {
        if (!rhythm_) {
            rhythm_ = findRhythm(firstTimes());
            if (rhythm_ && rhythm_->step >= shortestLoop) {
                notes_.add("gpus",
                           fmt::format("no column names the GPU; the rows come in bursts of {}, but so far apart "
                                       "that they are read as one GPU's",
                                       rhythm_->gpus));
                rhythm_ = Rhythm{};
            }
            if (!rhythm_ || (coarse_ && rhythm_->gpus > 1 && !table_.timesFromDateLines && !table_.timesCarriedDown)) {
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
        if (rhythm_->gpus > 1 && time != start() && (position == 0) != (clock_.step() > rhythm_->pause)) {
            throw BadRow(fmt::format("the row breaks the bursts of {}, and nothing says which GPU it is of. {}",
                                     rhythm_->gpus, indexAdvice));
        }
        return static_cast<int>(position);
    }

    const Table& table_;
    Notes& notes_;
    Column time_, pid_, index_, uuid_, bus_, serial_, driver_, process_, name_;
    std::vector<SmiColumn> values_;
    DeviceList devices_;

    ColumnTimes times_;
    PollClock clock_;
    bool coarse_ = false; ///< The time has no fraction of a second.
    std::optional<Rhythm> rhythm_;
    std::size_t rows_ = 0;
    PollMembers members_;
    WallTime pollTime_;
};

} // namespace

std::unique_ptr<Layout> makeSmiLayout(const Table& table, Notes& notes)
{
    if (const SmiOutput* output = findAmdOutput(table.names())) {
        return makeAmdLayout(table, *output, notes);
    }
    return std::make_unique<SmiLayout>(table, notes);
}

} // namespace loadline::importing
