#include "core/analysis/findings/names.h"

#include "core/analysis/findings/finding.h"
#include "core/model/text.h"

#include <fmt/format.h>

namespace loadline {

std::string nameOf(const Directory& directory, const Subject& subject)
{
    const auto named = [](const auto* task, std::string_view otherwise, TaskId id) {
        return fmt::format("{} ({})", printable(task != nullptr && !task->name.empty() ? task->name : otherwise),
                           id.id);
    };
    if (subject.thread) {
        return named(directory.thread(subject.thread), "thread", subject.thread);
    }
    if (subject.process) {
        return named(directory.process(subject.process), "process", subject.process);
    }
    const DeviceInfo* device = directory.device(subject.device);
    if (device == nullptr) {
        return subject.device;
    }
    const DeviceInfo* whole = directory.device(device->parent);
    return whole != nullptr ? fmt::format("instance {} of GPU {}", device->index, whole->index)
                            : fmt::format("GPU {}", device->index);
}

std::string shareText(const Finding& finding)
{
    return finding.share >= 1 ? fmt::format("{:.0f} %", finding.share) : fmt::format("{:.1g} %", finding.share);
}

std::string fewOf(const std::vector<std::string>& names)
{
    constexpr std::size_t maxNames = 3;
    const std::size_t shown = names.size() == maxNames + 1 ? names.size() : std::min(names.size(), maxNames);
    std::string text;
    for (std::size_t index = 0; index < shown; ++index) {
        text += index == 0 ? "" : index + 1 == names.size() ? " and " : ", ";
        text += names[index];
    }
    return shown < names.size() ? fmt::format("{} and {} more", text, names.size() - shown) : text;
}

std::string whyNoGpuOfJob(const Directory& directory)
{
    return directory.devices().empty() ? "no GPU was recorded" : "no watched process was seen to use a GPU";
}

std::string whyNoValue(std::string_view what, const std::optional<Reading>& last)
{
    if (last && last->gap() != nullptr) {
        return fmt::format("{} could not be read ({})", what, describe(*last->gap()));
    }
    const bool unreliable = last && last->qualifier() == Qualifier::Unreliable;
    return fmt::format("{} was {}", what, unreliable ? "marked as unreliable" : "not recorded");
}

} // namespace loadline
