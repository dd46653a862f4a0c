#include "ui/theme/process_colors.h"

#include "ui/theme/theme.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace loadline::ui {
namespace {

// No red or amber, which mean warnings. Any two stay about 20 apart in CIELAB under simulated protanopia,
// deuteranopia and tritanopia too.
using ColorCycle = std::array<QRgb, ProcessColors::count>;
constexpr ColorCycle onLight{0x1f6fd6, 0x883775, 0x96ad1f, 0x2aadeb, 0xda759c, 0x079531, 0x530c7e, 0x295032};
constexpr ColorCycle onDark{0x4d9bff, 0xc966a5, 0xe2ea66, 0xa6e1ff, 0xf0a9b7, 0x7fb968, 0x985ec0, 0x398563};

constexpr std::size_t maxRemembered = 8192;

QColor shadeOf(std::size_t slot)
{
    return (Theme::current().dark ? onDark : onLight).at(slot);
}

} // namespace

QColor ProcessColors::color(TaskId process)
{
    if (assignments_.size() >= maxRemembered) {
        forgetLongUnused();
    }
    const auto [entry, isNew] = assignments_.try_emplace(process);
    Assignment& assignment = entry->second;
    if (isNew) {
        assignment.slot = static_cast<std::size_t>(std::ranges::min_element(lastUse_) - lastUse_.begin());
    }
    assignment.lastUse = lastUse_.at(assignment.slot) = ++uses_;
    return shadeOf(assignment.slot);
}

std::optional<QColor> ProcessColors::formerColor(TaskId process) const
{
    const auto found = assignments_.find(process);
    return found == assignments_.end() ? std::nullopt : std::optional(shadeOf(found->second.slot));
}

std::unordered_map<TaskId, QColor> ProcessColors::distinctColors(std::span<const TaskId> processes)
{
    std::unordered_map<TaskId, QColor> colors;
    std::array<bool, count> taken{};
    std::vector<TaskId> borrowers;
    for (const TaskId process : processes) {
        if (colors.try_emplace(process, color(process)).second &&
            std::exchange(taken.at(assignments_.at(process).slot), true)) {
            borrowers.push_back(process);
        }
    }
    auto borrower = borrowers.begin();
    for (std::size_t slot = 0; slot < count && borrower != borrowers.end(); ++slot) {
        if (!taken.at(slot)) {
            colors[*borrower++] = shadeOf(slot);
        }
    }
    return colors;
}

void ProcessColors::forgetLongUnused()
{
    std::vector<std::uint64_t> uses;
    uses.reserve(assignments_.size());
    for (const auto& [process, assignment] : assignments_) {
        uses.push_back(assignment.lastUse);
    }
    const auto median = uses.begin() + std::ssize(uses) / 2;
    std::ranges::nth_element(uses, median);
    std::erase_if(assignments_, [&](const auto& entry) { return entry.second.lastUse < *median; });
}

} // namespace loadline::ui
