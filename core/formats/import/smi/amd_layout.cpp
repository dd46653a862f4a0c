#include "core/formats/import/layout.h"
#include "core/formats/import/smi/smi_fields.h"
#include "core/formats/import/smi/smi_polls.h"
#include "core/formats/import/text/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace loadline::importing {
namespace {

using namespace std::chrono_literals;

class AmdLayout final : public Layout {
public:
    AmdLayout(const Table& table, const SmiOutput& output, Notes& notes) : table_(table), notes_(notes)
    {
        SmiHeader header(table);
        time_ = header.claim({"timestamp"});
        gpu_ = header.claim({"gpu"});
        partition_ = header.claim({"xcp"});
        values_ = header.claimValues(output, false);
        header.noteUnused(notes);
    }

    Record read(const Row& row) override
    {
        requireAllCells(row, table_);
        if (!start_) {
            chooseTemperature(row);
            chooseSizeUnit(row);
        }
        Record record{.device = &identify(row)};
        joinPoll(row, record.device);
        record.time = pollTime_ - start();
        for (const SmiColumn& column : values_) {
            column.add(record, column.read(cellAt(row, column.index), table_.decimalMark), record.device->id);
        }
        return record;
    }

    WallTime start() const override { return start_.value_or(WallTime()); }

private:
    std::vector<SmiColumn>::iterator find(std::string_view name)
    {
        return std::ranges::find(values_, name, [](const SmiColumn& column) { return column.field.name; });
    }

    /// As in a live recording, the junction's sensor stands for a GPU that has none at its edge, such as the MI300.
    void chooseTemperature(const Row& row)
    {
        const auto edge = find("edge");
        const auto junction = find("hotspot");
        if (junction != values_.end() && (edge == values_.end() || isMissing(cellAt(row, edge->index)))) {
            junction->field.part = {};
            std::erase_if(values_, [](const SmiColumn& column) { return column.field.name == "edge"; });
        }
    }

    /// With no options, a recent `monitor` gives sizes in GiB with a decimal, under the names that otherwise hold whole
    /// MiB. A spreadsheet drops a decimal of 0, but no GPU has less than 512 MiB.
    void chooseSizeUnit(const Row& row)
    {
        const auto showsGib = [&](const SmiColumn& column) {
            const std::string_view cell = bare(cellAt(row, column.index));
            if (!column.field.name.starts_with("vram_") || isMissing(cell)) {
                return false;
            }
            const double size = readNumber(cell, table_.decimalMark).value;
            return size != std::floor(size) || (column.field.name == "vram_total" && size > 0 && size < 512) ||
                   (cell.ends_with(".0") && size < 512 && find("vram_total") == values_.end());
        };
        if (std::ranges::any_of(values_, showsGib)) {
            for (SmiColumn& column : values_) {
                column.useGibForMib();
            }
        }
    }

    const DeviceInfo& identify(const Row& row)
    {
        if (isMissing(cellAt(row, gpu_))) {
            throw BadRow("the row names no GPU");
        }
        DeviceInfo device{.driver = "amdgpu", .index = readId(cellAt(row, gpu_), table_.decimalMark)};
        device.id = idOfGpuIndex(device.index);
        if (const int partition = readId(cellAt(row, partition_), table_.decimalMark); partition > 0) {
            device.id += fmt::format("/xcp{}", partition);
        }
        return devices_.add(device, {});
    }

    /// amd-smi takes a while for each GPU, so the rows of one poll can be of successive seconds.
    void joinPoll(const Row& row, const DeviceInfo* device)
    {
        WallTime time = pollTime_ + 1s;
        if (time_) {
            const std::string_view cell = cellAt(row, time_);
            const Stamp stamp = readTime(cell, table_.dateOrder);
            if (!start_) {
                noteFirstTime(stamp, cell, notes_);
            }
            time = clock_.advance(stamp, cell, notes_);
        } else {
            noteAssumedPeriod(1s, false, "With --watch, amd-smi writes the times", notes_);
        }
        if (members_.add(device, 0, clock_.step() > 1s)) {
            pollTime_ = time;
            start_ = start_.value_or(time);
        }
    }

    const Table& table_;
    Notes& notes_;
    std::optional<std::size_t> time_, gpu_, partition_;
    std::vector<SmiColumn> values_;
    DeviceList devices_;
    PollClock clock_;
    PollMembers members_;
    std::optional<WallTime> start_;
    WallTime pollTime_;
};

} // namespace

std::unique_ptr<Layout> makeAmdLayout(const Table& table, const SmiOutput& output, Notes& notes)
{
    return std::make_unique<AmdLayout>(table, output, notes);
}

} // namespace loadline::importing
