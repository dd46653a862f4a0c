// The plain output of nvidia-smi. Widths and headings change from driver to driver, so rows are known by their shape:
//
//   |   0  NVIDIA A40           On  | 00000000:31:00.0 Off |                    0 |        a GPU
//   |  0%   38C    P0    97W / 300W |   1835MiB / 46068MiB |     29%      Default |        its figures
//   |  0    1   0   0  |     11MiB / 20096MiB | 42      0 |  3   0    2    0    0 |        a MIG instance
//   |    0   N/A  N/A    851083      C   /opt/conda/bin/python            1826MiB |        a process

#include "core/formats/import/numbers.h"
#include "core/formats/import/smi_fields.h"
#include "core/formats/import/smi_log_parser.h"
#include "core/formats/import/smi_polls.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace loadline::importing {
namespace {

/// The last cells of a line. They count from the right, since a time or a progress bar may stand before the row.
class BarCells {
public:
    explicit BarCells(std::string_view line)
    {
        for (auto end = line.rfind('|'); end != std::string_view::npos && end > 0 && size_ < cells_.size();) {
            const auto start = line.rfind('|', end - 1);
            if (start != std::string_view::npos) {
                cells_.at(size_++) = trimmed(line.substr(start + 1, end - start - 1));
            }
            end = start;
        }
    }

    std::size_t size() const { return size_; }
    /// From 0 for the last; empty if the line has no such cell.
    std::string_view fromRight(std::size_t position) const { return cells_.at(position); }

private:
    std::array<std::string_view, 4> cells_;
    std::size_t size_ = 0;
};

/// The end of `line` from the month on, if it ends in a time as ctime() writes it: "Thu Jan  1 10:00:00 2026".
std::string_view findTableTime(std::string_view line)
{
    constexpr std::string_view shape = " 00:00:00 0000";
    const auto fits = [](char c, char wanted) { return wanted == '0' ? isDigit(c) : c == wanted; };
    line = trimmed(line);
    if (line.size() < shape.size() + 5 || !std::ranges::equal(line.substr(line.size() - shape.size()), shape, fits)) {
        return {};
    }
    const auto monthEnd = line.find_last_not_of(" 0123456789", line.size() - shape.size());
    return monthEnd != std::string_view::npos && monthEnd >= 2 ? line.substr(monthEnd - 2) : std::string_view();
}

bool isBusId(std::string_view word)
{
    return std::ranges::count(word, ':') == 2 && word.size() >= 12 && word[word.size() - 2] == '.';
}

bool isProcessType(std::string_view word)
{
    return word.find_first_not_of("CGMO+") == std::string_view::npos;
}

/// From the start of `first` to the end of `last`, which are parts of one text.
std::string_view textBetween(std::string_view first, std::string_view last)
{
    return {first.data(), static_cast<std::size_t>(last.data() - first.data()) + last.size()};
}

class TableParser final : public SmiLogParser {
public:
    explicit TableParser(Notes& notes) : notes_(notes) {}

    std::optional<Poll> read(std::string_view line, bool terminated) override
    {
        const bool whole = line.size() == width_ && (line.starts_with('|') || line.starts_with('+')) &&
                           (line.ends_with('|') || line.ends_with('+'));
        if (line.ends_with("-+")) {
            dropUnfinishedGpu();
            torn_.clear();
        } else if (line.find('|') != std::string_view::npos && (readRow(line) || whole)) {
            torn_.clear();
        } else if (const std::string_view time = findTableTime(line); !time.empty()) {
            time_ = time;
        } else if (!mend(line) && !terminated && poll_ && line.starts_with('|')) {
            notes_.add("end", "skipped the last row, which is cut short");
            unfinished_ = 0;
        }
        return std::exchange(closed_, {});
    }

    std::optional<Poll> finish() override
    {
        dropUnfinishedGpu();
        return std::exchange(poll_, {});
    }

private:
    static SmiColumn column(std::string_view name) { return {smiQuery(), *findSmiField(name)}; }

    /// nvidia-smi writes to a file in blocks of 4 KiB, so a job's output can come in the middle of a row. The rest of
    /// the row then starts a later line, and the table's width tells how much of the earlier line was the row's.
    bool mend(std::string_view line)
    {
        if (!torn_.empty() && line.ends_with('|') && line.size() < width_ && torn_.size() + line.size() >= width_ &&
            readRow(torn_.substr(0, width_ - line.size()).append(line))) {
            torn_.clear();
            return true;
        }
        if (torn_.empty() && line.starts_with('|')) {
            torn_ = line.substr(0, width_);
        }
        return false;
    }

    bool readRow(std::string_view line)
    {
        const BarCells cells(line);
        const std::string_view last = cells.fromRight(0);
        if (isTableBanner(line)) {
            readBanner(last);
            width_ = line.starts_with('|') ? line.size() : 0;
            return true;
        }
        return (cells.size() >= 3 && (readGpu(cells) || readFigures(cells) || readInstance(cells))) ||
               readProcess(last);
    }

    void readBanner(std::string_view cell)
    {
        dropUnfinishedGpu();
        beginPoll();
        // The version of nvidia-smi itself comes first, and under WSL is not the driver's.
        splitWords(cell, false, words_);
        const auto label = std::ranges::find(words_, "Version:");
        const bool named = words_.end() - label > 1;
        driver_ = named ? fmt::format("nvidia {}", label[1]) : "nvidia";
    }

    void beginPoll()
    {
        closed_ = std::exchange(poll_, Poll{.timeText = std::exchange(time_, {}), .line = notes_.line()});
        poll_->stamp = parseTime(poll_->timeText, DateOrder::Unknown);
        listed_.clear();
    }

    void dropUnfinishedGpu()
    {
        if (std::exchange(unfinished_, 0) > 0) {
            notes_.add("damage",
                       fmt::format("skipped GPU {} of a table, whose figures are cut off or mixed with other text",
                                   gpu_->index));
        }
    }

    bool readGpu(const BarCells& cells)
    {
        const std::string_view bus = cells.fromRight(1).substr(0, cells.fromRight(1).find(' '));
        // A Jetson's GPU is on no bus. The cell's second word says whether a display is active.
        if (!isBusId(bus) && ((bus != "N/A" && bus != "ERR!") || bus == cells.fromRight(1))) {
            return false;
        }
        splitWords(cells.fromRight(2), false, words_);
        const auto index = words_.size() >= 3 ? parseIndex(words_[0]) : std::nullopt;
        if (!index) {
            return false;
        }
        // The last word is the persistence mode, or on Windows the driver model.
        const std::string_view name = textBetween(words_[1], words_[words_.size() - 2]);
        DeviceInfo device{.name = std::string(name == "ERR!" ? "" : name), .driver = driver_, .index = *index};
        device.pciAddress = isBusId(bus) ? smiPciAddress(bus) : "";
        device.id = isBusId(bus) ? device.pciAddress : idOfGpuIndex(*index);
        gpu_ = &devices_.add(device, "Keep the log of each machine in a file of its own");
        gpus_[*index] = gpu_;
        ++unfinished_;
        if (!poll_ || listed_.contains({gpu_, 0})) { // The top of the table is lost.
            beginPoll();
        }
        return true;
    }

    bool readFigures(const BarCells& cells)
    {
        if (unfinished_ != 1) { // With more, two tables were printed at once, and the figures could be of either.
            return false;
        }
        splitWords(cells.fromRight(2), false, words_);
        if (words_.size() != 6 || words_[4] != "/") {
            return false;
        }
        const std::string_view load = cells.fromRight(0).substr(0, cells.fromRight(0).find(' '));
        const auto [used, total] = splitMemory(cells.fromRight(1));
        const bool added = add(*gpu_, {}, {},
                               {{&utilization_, load},
                                {&memoryUsed_, used},
                                {&memoryTotal_, total},
                                {&power_, words_[3]},
                                {&powerLimit_, words_[5]},
                                {&temperature_, words_[1]},
                                {&fan_, words_[0]}});
        unfinished_ = added ? 0 : 1;
        return added;
    }

    /// Memory belongs to a GPU instance, and is given in the row of its first compute instance.
    bool readInstance(const BarCells& cells)
    {
        splitWords(cells.fromRight(3), false, words_);
        const DeviceInfo* gpu = words_.size() == 4 ? findGpu(words_[0]) : nullptr;
        if (gpu == nullptr || !parseIndex(words_[1]) || cells.fromRight(2).empty()) {
            return false;
        }
        DeviceInfo device = *gpu;
        device.id = fmt::format("{}/gi{}", gpu->id, words_[1]);
        device.name = trimmed(fmt::format("{} MIG instance {}", gpu->name, words_[1]));
        device.parent = gpu->id;
        const DeviceInfo& instance = devices_.add(device, {});
        instances_[{gpu, *parseIndex(words_[1])}] = &instance;
        const auto [used, total] = splitMemory(cells.fromRight(2));
        return add(instance, {}, {}, {{&memoryUsed_, used}, {&memoryTotal_, total}});
    }

    bool readProcess(std::string_view cell)
    {
        if (cell.empty() || !isDigit(cell.front())) {
            return false;
        }
        splitWords(cell, false, words_);
        // Before driver 450, there are no columns for the MIG instance.
        const std::size_t type = words_.size() > 2 && isProcessType(words_[2]) ? 2 : 4;
        if (words_.size() < type + 2 || !isProcessType(words_[type]) ||
            !(words_.back().ends_with("MiB") || words_.back() == "N/A")) {
            return false;
        }
        const DeviceInfo* device = findGpu(words_[0]);
        const TaskId process{parseIndex(words_[type - 1]).value_or(0)};
        if (device == nullptr || !process) {
            return false;
        }
        if (const auto instance = instances_.find({device, type == 4 ? parseIndex(words_[1]).value_or(-1) : -1});
            instance != instances_.end()) {
            device = instance->second;
        }
        std::string_view name =
            words_.size() > type + 2 ? textBetween(words_[type + 1], words_[words_.size() - 2]) : "";
        name = isMissing(name) || name == "Insufficient Permissions" ? "" : smiProgramName(name);
        return add(*device, process, name, {{&processMemory_, words_.back()}});
    }

    const DeviceInfo* findGpu(std::string_view index) const
    {
        const auto found = gpus_.find(parseIndex(index).value_or(-1));
        return found != gpus_.end() ? found->second : nullptr;
    }

    /// "1835MiB / 46068MiB", or the reason for both: "N/A", "Not Supported".
    static std::pair<std::string_view, std::string_view> splitMemory(std::string_view cell)
    {
        const auto slash = cell.find(" /");
        return slash == std::string_view::npos
                   ? std::pair(cell, cell)
                   : std::pair(trimmed(cell.substr(0, slash)), trimmed(cell.substr(slash + 2)));
    }

    /// False if a cell is damaged. A process that both draws and computes can be listed twice, and counts once.
    bool add(const DeviceInfo& device, TaskId process, std::string_view name,
             std::initializer_list<std::pair<const SmiColumn*, std::string_view>> cells)
    {
        Record record;
        record.entries.reserve(cells.size());
        try {
            for (const auto& [figure, cell] : cells) {
                const bool hasValue = !cell.empty() && isDigit(cell.front()) && !cell.ends_with("...");
                if (hasValue && !cell.ends_with(figure->field.unit)) {
                    return false;
                }
                record.entries.push_back(hasValue ? figure->read(cell, '.', device.id, process, name)
                                                  : figure->readGap(cell, device.id, process, name));
            }
        } catch (const BadRow&) {
            return false;
        }
        if (listed_.emplace(&device, process.id).second) {
            record.device = process ? std::nullopt : std::optional(device);
            addToPoll(*poll_, std::move(record));
        }
        return true;
    }

    const SmiColumn utilization_ = column("utilization.gpu");
    const SmiColumn memoryUsed_ = column("memory.used");
    const SmiColumn memoryTotal_ = column("memory.total");
    const SmiColumn power_ = column("power.draw");
    const SmiColumn powerLimit_ = column("power.limit");
    const SmiColumn temperature_ = column("temperature.gpu");
    const SmiColumn fan_ = column("fan.speed");
    const SmiColumn processMemory_ = column("used_gpu_memory");

    Notes& notes_;
    DeviceList devices_;
    std::map<int, const DeviceInfo*> gpus_;
    std::map<std::pair<const DeviceInfo*, int>, const DeviceInfo*> instances_;
    std::string driver_ = "nvidia";
    std::string time_; ///< For the next table.
    std::size_t width_ = 0;
    std::string torn_;

    std::optional<Poll> poll_;
    std::optional<Poll> closed_;
    std::set<std::pair<const DeviceInfo*, Pid>> listed_;
    const DeviceInfo* gpu_ = nullptr;
    int unfinished_ = 0; ///< GPUs whose figures have not come. `gpu_` is the last of them.
    std::vector<std::string_view> words_;
};

} // namespace

bool isTableBanner(std::string_view line)
{
    const auto name = line.find("| NVIDIA-SMI ");
    return name != std::string_view::npos && line.find('|', name + 1) != std::string_view::npos;
}

std::unique_ptr<SmiLogParser> makeTableParser(Notes& notes)
{
    return std::make_unique<TableParser>(notes);
}

} // namespace loadline::importing
