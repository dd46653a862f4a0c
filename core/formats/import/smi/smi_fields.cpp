#include "core/formats/import/smi/smi_fields.h"

#include "core/formats/import/text/numbers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace loadline::importing {
namespace {

constexpr auto queryFields = std::to_array<SmiField>({
    {"utilization.gpu", "gpu.utilization", "", "%"},
    {"utilization.memory", "gpu.memory.activity", "", "%"},
    {"utilization.encoder", "gpu.engine.utilization", "encoder", "%"},
    {"utilization.decoder", "gpu.engine.utilization", "decoder", "%"},
    {"utilization.jpeg", "gpu.engine.utilization", "jpeg", "%"},
    {"utilization.ofa", "gpu.engine.utilization", "ofa", "%"},
    {"memory.used", "gpu.memory.used", "", "MiB"},
    {"memory.total", "gpu.memory.total", "", "MiB"},
    {"memory.free", "gpu.memory.free", "", "MiB"},
    {"memory.reserved", "gpu.memory.reserved", "", "MiB"},
    {"power.draw", "gpu.power", "", "W"},
    {"power.draw.average", "gpu.power", "", "W"},
    {"power.draw.instant", "gpu.power", "", "W"},
    {"enforced.power.limit", "gpu.power.limit", "", "W"},
    {"power.limit", "gpu.power.limit", "", "W"},
    {"temperature.gpu", "gpu.temperature", "", "C"},
    {"temperature.memory", "gpu.temperature", "memory", "C"},
    {"clocks.current.graphics", "gpu.clock", "graphics", "MHz"},
    {"clocks.gr", "gpu.clock", "graphics", "MHz"},
    {"clocks.current.sm", "gpu.clock", "sm", "MHz"},
    {"clocks.sm", "gpu.clock", "sm", "MHz"},
    {"clocks.current.memory", "gpu.clock", "memory", "MHz"},
    {"clocks.mem", "gpu.clock", "memory", "MHz"},
    {"clocks.current.video", "gpu.clock", "video", "MHz"},
    {"clocks.video", "gpu.clock", "video", "MHz"},
    {"fan.speed", "gpu.fan", "", "%"},
    {"used_gpu_memory", "process.gpu.memory", "", "MiB"},
    {"used_memory", "process.gpu.memory", "", "MiB"},
});

// Both tools write "MB" for MiB.
constexpr auto dmonFields = std::to_array<SmiField>({
    {"sm", "gpu.utilization", "", "%"},
    {"mem", "gpu.memory.activity", "", "%"},
    {"enc", "gpu.engine.utilization", "encoder", "%"},
    {"dec", "gpu.engine.utilization", "decoder", "%"},
    {"jpg", "gpu.engine.utilization", "jpeg", "%"},
    {"ofa", "gpu.engine.utilization", "ofa", "%"},
    {"fb", "gpu.memory.used", "", "MiB"},
    {"pwr", "gpu.power", "", "W"},
    {"gtemp", "gpu.temperature", "", "C"},
    {"temp", "gpu.temperature", "", "C"},
    {"mtemp", "gpu.temperature", "memory", "C"},
    {"pclk", "gpu.clock", "graphics", "MHz"},
    {"mclk", "gpu.clock", "memory", "MHz"},
    {"pviol", "gpu.throttle", "power cap", "%"},
    {"tviol", "gpu.throttle", "thermal", "bool"},
    {"smutil", "gpu.sm.activity", "", "%"},
    {"smocc", "gpu.sm.occupancy", "", "%"},
    {"mmaact", "gpu.tensor.activity", "", "%"},
    {"dram", "gpu.memory.bandwidth", "", "%"},
    {"pcirx", "gpu.pcie.rx", "", "MiB/s"},
    {"pcitx", "gpu.pcie.tx", "", "MiB/s"},
    {"rxpci", "gpu.pcie.rx", "", "MiB/s"},
    {"txpci", "gpu.pcie.tx", "", "MiB/s"},
    {"nvlrx", "gpu.nvlink.rx", "", "MiB/s"},
    {"nvltx", "gpu.nvlink.tx", "", "MiB/s"},
});

constexpr auto pmonFields = std::to_array<SmiField>({
    {"sm", "process.gpu.utilization", "", "%"},
    {"fb", "process.gpu.memory", "", "MiB"},
    {"enc", "process.gpu.engine.utilization", "encoder", "%"},
    {"dec", "process.gpu.engine.utilization", "decoder", "%"},
    {"jpg", "process.gpu.engine.utilization", "jpeg", "%"},
    {"ofa", "process.gpu.engine.utilization", "ofa", "%"},
});

constexpr auto amdMetricFields = std::to_array<SmiField>({
    {"gfx_activity", "gpu.utilization", "", "%"},
    {"gfx_usage", "gpu.utilization", "", "%"},
    {"umc_activity", "gpu.memory.activity", "", "%"},
    {"mem_usage", "gpu.memory.activity", "", "%"},
    {"mm_activity", "gpu.engine.utilization", "video", "%"},
    {"used_vram", "gpu.memory.used", "", "MiB"},
    {"total_vram", "gpu.memory.total", "", "MiB"},
    {"free_vram", "gpu.memory.free", "", "MiB"},
    {"used_gtt", "gpu.memory.system.used", "", "MiB"},
    {"total_gtt", "gpu.memory.system.total", "", "MiB"},
    {"socket_power", "gpu.power", "", "W"},
    {"current_socket_power", "gpu.power", "", "W"},
    {"average_socket_power", "gpu.power", "", "W"},
    {"current_power", "gpu.power", "", "W"},
    {"power_limit", "gpu.power.limit", "", "W"},
    {"edge", "gpu.temperature", "", "C"},
    {"hotspot", "gpu.temperature", "junction", "C"},
    {"mem", "gpu.temperature", "memory", "C"},
    {"gfx_0_clk", "gpu.clock", "graphics", "MHz"},
    {"gfx_cur_clk", "gpu.clock", "graphics", "MHz"},
    {"mem_0_clk", "gpu.clock", "memory", "MHz"},
    {"mem_cur_clk", "gpu.clock", "memory", "MHz"},
    {"vclk_0_clk", "gpu.clock", "video", "MHz"},
});

constexpr auto amdMonitorFields = std::to_array<SmiField>({
    {"gfx", "gpu.utilization", "", "%"},
    {"gfx_util", "gpu.utilization", "", "%"},
    {"mem", "gpu.memory.activity", "", "%"},
    {"mem_util", "gpu.memory.activity", "", "%"},
    {"encoder", "gpu.engine.utilization", "encoder", "%"},
    {"encoder_util", "gpu.engine.utilization", "encoder", "%"},
    {"decoder", "gpu.engine.utilization", "decoder", "%"},
    {"decoder_util", "gpu.engine.utilization", "decoder", "%"},
    {"vram_used", "gpu.memory.used", "", "MiB"},
    {"vram_total", "gpu.memory.total", "", "MiB"},
    {"vram_free", "gpu.memory.free", "", "MiB"},
    {"power_usage", "gpu.power", "", "W"},
    {"max_power", "gpu.power.limit", "", "W"},
    {"hotspot_temperature", "gpu.temperature", "", "C"},
    {"memory_temperature", "gpu.temperature", "memory", "C"},
    {"gfx_clk", "gpu.clock", "graphics", "MHz"},
    {"gfx_clock", "gpu.clock", "graphics", "MHz"},
    {"mem_clock", "gpu.clock", "memory", "MHz"},
    {"vclock", "gpu.clock", "video", "MHz"},
    {"vclk", "gpu.clock", "video", "MHz"},
});

/// From a field's unit to its metric's.
double scaleOfUnit(std::string_view unit)
{
    return unit.starts_with("MiB") ? 1 << 20 : unit == "GiB" ? 1 << 30 : unit == "bool" ? 100 : 1;
}

} // namespace

const SmiField* SmiOutput::find(std::string_view name) const
{
    const auto found = std::ranges::find(fields, name, &SmiField::name);
    return found == fields.end() ? nullptr : &*found;
}

const SmiOutput& smiQuery()
{
    static constexpr SmiOutput output{"nvidia-smi", queryFields, true};
    return output;
}

const SmiOutput& smiDmon()
{
    static constexpr SmiOutput output{"nvidia-smi", dmonFields};
    return output;
}

const SmiOutput& smiPmon()
{
    static constexpr SmiOutput output{"nvidia-smi", pmonFields};
    return output;
}

const SmiOutput* findAmdOutput(const std::vector<std::string>& names)
{
    static constexpr std::array outputs{SmiOutput{"amd-smi", amdMetricFields}, SmiOutput{"amd-smi", amdMonitorFields}};
    // People's own headers have these names too, for other figures.
    constexpr auto common = std::to_array<std::string_view>(
        {"mem", "mem_usage", "mem_util", "mem_clock", "power_limit", "max_power", "encoder", "decoder"});
    if (std::ranges::count(names, "gpu") == 0 || std::ranges::any_of(names, findSmiField)) {
        return nullptr;
    }
    for (const SmiOutput& output : outputs) {
        const auto isOwn = [&](std::string_view name) {
            return output.find(name) != nullptr && std::ranges::count(common, name) == 0;
        };
        if (std::ranges::any_of(names, isOwn)) {
            return &output;
        }
    }
    return nullptr;
}

const SmiField* findSmiField(std::string_view name)
{
    return smiQuery().find(name);
}

SmiColumn::SmiColumn(const SmiOutput& of, const SmiField& what, std::size_t at)
    : output(&of),
      field(what),
      metric(&loadline::metric(what.metric)),
      index(at),
      scale_(scaleOfUnit(what.unit)),
      largest_(largestValue(*metric))
{
}

void SmiColumn::useGibForMib()
{
    if (field.unit == "MiB") {
        field.unit = "GiB";
        scale_ = scaleOfUnit(field.unit);
        qualifier_ = Qualifier::Approximate;
    }
}

void SmiColumn::requireUnit(std::string_view unit, std::string_view cell) const
{
    if (!unit.empty() && unit != field.unit && folded(unit) != folded(field.unit)) {
        throw BadRow(
            fmt::format("{} does not fit the field {}, which is in {}", shown(bare(cell)), field.name, field.unit));
    }
}

Reading SmiColumn::read(std::string_view cell, std::optional<char> decimalMark) const
{
    // Nearly every cell is a few digits, with or without the unit.
    std::uint32_t whole = 0;
    const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), whole);
    const std::string_view unit(end, cell.data() + cell.size());
    if (const double value = whole * scale_;
        error == std::errc() && (unit.empty() || unit == field.unit) && value <= largest_) {
        return {value, qualifier_};
    }
    cell = bare(cell);
    if (isMissing(cell) || cell == "ERR!") {
        return readGap(cell);
    }
    const Number number = readNumber(cell, decimalMark);
    requireUnit(number.unit, cell);
    if (output->wholeNumbers && field.unit != "W" && field.unit != "GiB" && number.value != std::floor(number.value)) {
        throw BadRow(fmt::format("{} does not fit the field {}, which {} gives in whole {}", shown(cell), field.name,
                                 output->program, field.unit));
    }
    return {checkedValue(number.value * scale_, *metric, cell), number.step > 1 ? Qualifier::Approximate : qualifier_};
}

Reading SmiColumn::readGap(std::string_view cell) const
{
    if (lastGap_ && cell == lastGapCell_) {
        return *lastGap_;
    }
    const std::string text = folded(cell);
    const auto says = [&text](std::string_view word) { return text.find(word) != std::string::npos; };
    const GapReason reason = says("permission")                             ? GapReason::Denied
                             : says("err") || says("lost") || says("reset") ? GapReason::Failed
                                                                            : GapReason::Unsupported;
    std::string detail(output->program);
    detail.append(" gave ").append(cell.empty() ? "no value" : cell.substr(0, 80));
    lastGapCell_ = cell;
    return lastGap_.emplace(Gap{reason, std::move(detail), {}});
}

void SmiColumn::add(Record& record, Reading reading, const std::string& device, TaskId process,
                    std::string_view processName) const
{
    Entry& entry = record.entries.emplace_back();
    entry.metric = metric;
    entry.subject.device.append(device);
    entry.subject.process = process;
    if (!field.part.empty()) {
        entry.subject.part.append(field.part);
    }
    if (!processName.empty()) {
        entry.processName.append(processName);
    }
    entry.reading = std::move(reading);
    entry.method = output->program;
}

SmiHeader::SmiHeader(const Table& table) : unused_(table.names())
{
    if (const auto host = table.hostColumn()) {
        unused_[*host].clear();
    }
}

std::optional<std::size_t> SmiHeader::claim(std::initializer_list<std::string_view> names)
{
    for (const std::string_view name : names) {
        if (const auto found = std::ranges::find(unused_, name); found != unused_.end()) {
            found->clear();
            return static_cast<std::size_t>(found - unused_.begin());
        }
    }
    return std::nullopt;
}

std::vector<SmiColumn> SmiHeader::claimValues(const SmiOutput& output, bool ofProcesses)
{
    std::vector<SmiColumn> columns;
    for (const SmiField& field : output.fields) {
        const auto hasSeries = [&field](const SmiColumn& other) {
            return other.field.metric == field.metric && other.field.part == field.part;
        };
        if ((metric(field.metric).scope == Metric::Scope::GpuProcess) == ofProcesses &&
            std::ranges::none_of(columns, hasSeries)) {
            if (const auto index = claim({field.name})) {
                columns.emplace_back(output, field, *index);
            }
        }
    }
    return columns;
}

void SmiHeader::noteUnused(Notes& notes) const
{
    const auto isNamed = [](const std::string& name) { return !name.empty(); };
    const auto first = std::ranges::find_if(unused_, isNamed);
    if (first != unused_.end()) {
        const auto more = std::count_if(first + 1, unused_.end(), isNamed);
        notes.add("column",
                  fmt::format("left out the field {}{}: there is no metric for it, or another field gives that",
                              shown(*first), more > 0 ? fmt::format(" and {} more", more) : ""));
    }
}

std::string_view smiProgramName(std::string_view path)
{
    path = path.substr(0, path.find(" -"));
    return path.substr(path.find_last_of("/\\") + 1);
}

} // namespace loadline::importing
