// The plain output of nvidia-smi. Widths and headings change from driver to driver, so rows are known by their shape:
//
//   |   0  NVIDIA A40           On  | 00000000:31:00.0 Off |                    0 |        a GPU
//   |  0%   38C    P0    97W / 300W |   1835MiB / 46068MiB |     29%      Default |        its figures
//   |  0    1   0   0  |     11MiB / 20096MiB | 42      0 |  3   0    2    0    0 |        a MIG instance
//   |    0   N/A  N/A    851083      C   /opt/conda/bin/python            1826MiB |        a process

#include "core/formats/import/smi/log_times.h"
#include "core/formats/import/smi/row_repair.h"
#include "core/formats/import/smi/smi_fields.h"
#include "core/formats/import/smi/smi_log_parser.h"
#include "core/formats/import/smi/smi_polls.h"
#include "core/formats/import/text/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace loadline::importing {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view bannerStart = "| NVIDIA-SMI ";

/// Most of a table is padding, and trimmed() takes a call for each character of it.
std::string_view unpadded(std::string_view text)
{
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// The last cells of a row, counted from the right.
class BarCells {
public:
    explicit BarCells(std::string_view line)
    {
        for (auto end = line.rfind('|'); end != std::string_view::npos && end > 0 && size_ < cells_.size();) {
            const auto start = line.rfind('|', end - 1);
            if (start != std::string_view::npos) {
                cells_.at(size_++) = unpadded(line.substr(start + 1, end - start - 1));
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
    const std::string_view time = monthEnd != npos && monthEnd >= 2 ? line.substr(monthEnd - 2) : std::string_view();
    return time.size() <= shape.size() + 6 ? time : std::string_view();
}

/// The width of the rule "+-----+" that `line` ends in, such as the first and last of a table; 0 if it has none.
std::size_t plainRuleWidth(std::string_view line)
{
    constexpr std::size_t narrowest = 79;
    const auto start = line.find_last_not_of('-', line.size() - 2);
    const bool plain = start != npos && line[start] == '+' && (start == 0 || line[start - 1] != '-');
    return plain && line.size() - start >= narrowest ? line.size() - start : 0;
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
    TableParser(DateOrder order, Notes& notes) : notes_(notes), times_(order, notes) {}

    std::optional<Poll> read(std::string_view text, bool terminated) override
    {
        std::string_view line = text;
        while (line.ends_with(' ') || line.ends_with('\t')) {
            line.remove_suffix(1);
        }
        if (line.ends_with("-+")) {
            readRule(line);
        } else if (!line.empty() && !readWholeRow(line) && !readDamagedRow(line, text)) {
            readText(line, text.ends_with("  "));
            if (!terminated && poll_ && line.starts_with('|')) {
                notes_.add("end", "skipped the last row, which is cut short");
                pieces_.clear();
                unfinished_ = 0;
            }
        }
        return std::exchange(closed_, {});
    }

    std::optional<Poll> finish() override
    {
        dropPieces(pieces_.size());
        dropUnfinishedGpu();
        return std::exchange(poll_, {});
    }

private:
    static SmiColumn column(std::string_view name) { return {smiQuery(), *findSmiField(name)}; }

    void readRule(std::string_view line)
    {
        dropPieces(pieces_.size());
        dropUnfinishedGpu();
        ruleWidth_ = plainRuleWidth(line);
        if (ruleWidth_ != 0) {
            inTable_ = !std::exchange(inProcessList_, false);
        }
    }

    /// nvidia-smi pads its date with spaces, which tells it from a job's unless the log has lost them.
    void readText(std::string_view line, bool padded)
    {
        constexpr std::size_t ctimeSize = 24;
        std::string_view time = findTableTime(line);
        if (const auto first = findTableTime(line.substr(0, ctimeSize)); !padded && !time.empty() && !first.empty()) {
            time = first; // A job's line came before the padding.
        }
        if (!time.empty() && (padded || !timeIsPadded_)) {
            time_ = time;
            timeIsPadded_ = padded;
        } else if ((padsTimes_ || padded) && !timeIsPadded_) {
            time_.clear();
        }
        lastText_ = line.substr(0, maxPieceSize);
    }

    /// A prefix or a job's output may stand before the row, and a job's output after it.
    bool readWholeRow(std::string_view line)
    {
        const std::size_t width = repair_.width();
        for (auto at = line.find('|'); width != 0 && at != npos && at + width <= line.size();
             at = line.find('|', at + 1)) {
            const std::string_view row = line.substr(at, width);
            if (!row.ends_with('|')) {
                continue;
            }
            // Headings and blank rows are only remembered. The bar of a job's output can pass for the start of one.
            const bool last = at + width == line.size();
            if (readRow(row) || (last && at == margin_ && pieces_.empty()) ||
                ((last || at == margin_) && std::ranges::none_of(row, isDigit))) {
                margin_ = isTableBanner(row) ? at : margin_;
                repair_.remember(row);
                dropPieces(pieces_.size());
                return true;
            }
        }
        return false;
    }

    /// Keeps a line with a bar as a piece of a row, until a line ends that row. `text` is `line` with its last spaces.
    bool readDamagedRow(std::string_view line, std::string_view text)
    {
        if (line.find('|') == npos || !(inTable_ || isTableBanner(line))) {
            return false;
        }
        // So many lines are a job's own table, and trying each against all the others would take long.
        if (line.ends_with('|') && ++barLines_ > 8 * maxPieces && !isTableBanner(line)) {
            noteDamage(line);
            return false;
        }
        if (pieces_.size() == maxPieces) {
            noteDamage(pieces_.back());
            pieces_.pop_back();
        }
        pieces_.emplace_back(text.substr(0, maxPieceSize));
        if (text.size() > maxPieceSize) {
            pieces_.back() += text.substr(std::max(maxPieceSize, text.size() - maxPieceSize));
        }
        if (!line.ends_with('|')) {
            return false;
        }
        if (const auto repaired = repair_.width() != 0 ? repair_.repair(pieces_) : std::nullopt) {
            dropPieces(repaired->firstPiece);
            readRow(repaired->row);
        } else if (isTableBanner(line)) {
            dropPieces(pieces_.size() - 1);
            margin_ = line.find(bannerStart);
            const std::size_t width = ruleWidth_ != 0 ? ruleWidth_ : line.size() - margin_;
            repair_.setWidth(width <= maxPieceSize ? width : 0);
            const std::string_view banner = line.substr(margin_);
            collapsed_ = banner.find("Version:") < banner.find("  ");
            readBanner(banner);
        } else if (readNarrowRow(line)) {
            dropPieces(pieces_.size() - 1);
        } else {
            return false;
        }
        return true;
    }

    /// A job's output only widens a row. A narrow one has lost its padding, or was edited.
    bool readNarrowRow(std::string_view line)
    {
        const std::string_view row = line.substr(line.starts_with('|') ? 0 : std::min(margin_, line.size()));
        const auto characters = std::ranges::count_if(row, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
        // This reason is the one text that is wider than its cell.
        const std::size_t overflow = row.find("| Insufficient Permissions |") != npos ? 4 : 0;
        if (row.size() < 3 || !row.starts_with('|') ||
            static_cast<std::size_t>(characters) > repair_.width() + overflow) {
            return false;
        }
        if (!collapsed_) {
            return readRow(row, false);
        }
        try { // With no padding, only its content shows that a row is damaged.
            return readRow(row, false) || row.find("MiB |") == npos || row.starts_with("| |");
        } catch (const BadRow&) {
            return false;
        }
    }

    /// Forgets the pieces, of which the first `lost` are part of no row that was read.
    void dropPieces(std::size_t lost)
    {
        for (std::size_t piece = 0; piece < lost; ++piece) {
            noteDamage(pieces_[piece]);
        }
        pieces_.clear();
        barLines_ = 0;
    }

    /// Whatever came into a row, its end is the end of a line.
    void noteDamage(std::string_view piece)
    {
        if (trimmed(piece).ends_with('|')) {
            notes_.add("damage", "skipped a line in a table that is not a whole row, or is mixed with other text: " +
                                     shown(trimmed(piece)));
        }
    }

    /// Only a row of the right width may have bars in the name of a process, and none like a job's own table.
    bool readRow(std::string_view row, bool rightWidth = true)
    {
        if (row.starts_with(bannerStart)) {
            readBanner(row);
            return true;
        }
        inProcessList_ = inProcessList_ || row.starts_with("| Processes:");
        const std::string_view inner = unpadded(row.substr(1, row.size() - 2));
        if (inner.empty() || inner.front() == '|' || inner.front() == '=') {
            return false;
        }
        const BarCells cells(row);
        return (cells.size() == 3 && (readGpu(cells) || readFigures(cells))) ||
               (cells.size() == 4 && readInstance(cells)) ||
               ((cells.size() == 1 || (rightWidth && inner.find("| ") == npos)) && readProcess(inner));
    }

    void readBanner(std::string_view row)
    {
        dropUnfinishedGpu();
        beginPoll();
        // The version of nvidia-smi itself comes first, and under WSL is not the driver's.
        splitWords(row, false, words_);
        const auto label = std::ranges::find(words_, "Version:");
        const bool named = words_.end() - label > 1;
        driver_ = named ? fmt::format("nvidia {}", label[1].substr(0, 32)) : "nvidia";
    }

    /// A script may have put a time of its own in place of nvidia-smi's.
    void beginPoll()
    {
        closed_ = std::exchange(poll_, Poll{.timeText = std::exchange(time_, {}), .line = notes_.line()});
        padsTimes_ = std::exchange(timeIsPadded_, false) || padsTimes_;
        poll_->stamp = parseTime(poll_->timeText, DateOrder::Unknown);
        if (!poll_->stamp && !padsTimes_) {
            poll_->timeText = trimmed(lastText_);
            poll_->stamp = times_.read(poll_->timeText);
        }
        lastText_.clear();
        listed_.clear();
        inTable_ = true;
        inProcessList_ = false;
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
        inProcessList_ = true;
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
                   : std::pair(unpadded(cell.substr(0, slash)), unpadded(cell.substr(slash + 2)));
    }

    /// False if a cell is damaged. A process that both draws and computes can be listed twice; the larger counts.
    bool add(const DeviceInfo& device, TaskId process, std::string_view name,
             std::initializer_list<std::pair<const SmiColumn*, std::string_view>> cells)
    {
        Record record;
        record.entries.reserve(cells.size());
        try {
            for (const auto& [figure, cell] : cells) {
                const bool hasValue = !cell.empty() && isDigit(cell.front()) && !cell.ends_with("...");
                if (hasValue ? !cell.ends_with(figure->field.unit)
                             : std::ranges::any_of(cell, isDigit) && !cell.ends_with("...")) {
                    return false;
                }
                figure->add(record, hasValue ? figure->read(cell, '.') : figure->readGap(cell), device.id, process,
                            name);
            }
        } catch (const BadRow&) {
            return false;
        }
        const auto [place, isNew] = listed_.try_emplace({&device, process.id}, poll_->records.size());
        if (isNew) {
            record.device = process ? nullptr : &device;
            addToPoll(*poll_, std::move(record));
        } else if (Reading& kept = poll_->records[place->second].entries.front().reading;
                   process && record.entries.front().reading.value() > kept.value()) {
            kept = record.entries.front().reading;
        }
        return true;
    }

    static constexpr std::size_t maxPieces = 8;
    static constexpr std::size_t maxPieceSize = 512;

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

    LogTimes times_;
    std::string time_; ///< For the next table.
    bool timeIsPadded_ = false;
    bool padsTimes_ = false; ///< An earlier table's was.
    std::string lastText_;

    RowRepair repair_;
    std::vector<std::string> pieces_; ///< The lines with a bar since the last row.
    std::size_t barLines_ = 0;        ///< Those that end in one.
    std::size_t ruleWidth_ = 0;       ///< Of the last rule.
    std::size_t margin_ = 0;          ///< The length of the prefix before the table's banner.
    bool collapsed_ = false;          ///< Runs of spaces have become one.
    bool inTable_ = false;
    bool inProcessList_ = false;

    std::optional<Poll> poll_;
    std::optional<Poll> closed_;
    std::map<std::pair<const DeviceInfo*, Pid>, std::size_t> listed_; ///< With their places in the poll.
    const DeviceInfo* gpu_ = nullptr;
    int unfinished_ = 0; ///< GPUs whose figures have not come. `gpu_` is the last of them.
    std::vector<std::string_view> words_;
};

} // namespace

bool isTableBanner(std::string_view line)
{
    const auto name = line.find(bannerStart);
    return name != std::string_view::npos && line.find('|', name + 1) != std::string_view::npos;
}

std::unique_ptr<SmiLogParser> makeTableParser(DateOrder order, Notes& notes)
{
    return std::make_unique<TableParser>(order, notes);
}

} // namespace loadline::importing
