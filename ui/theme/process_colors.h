#pragma once

#include "core/model/entities.h"

#include <QColor>

#include <array>
#include <optional>
#include <span>
#include <unordered_map>

namespace loadline::ui {

/// Gives each process one colour for every track and table.
class ProcessColors {
public:
    static constexpr std::size_t count = 8;

    /// In the shade that suits the application's palette, so ask when painting. A new process takes the colour that
    /// has been out of use the longest: ask only for processes that are shown in colour.
    QColor color(TaskId process);
    /// The colour that a process has had, if any, without keeping it in use: for what has exited.
    std::optional<QColor> formerColor(TaskId process) const;
    /// For processes shown side by side. One whose colour an earlier one has borrows a free one, if there is any.
    std::unordered_map<TaskId, QColor> distinctColors(std::span<const TaskId> processes);

private:
    struct Assignment {
        std::size_t slot = 0;
        std::uint64_t lastUse = 0;
    };

    void forgetLongUnused();

    std::unordered_map<TaskId, Assignment> assignments_;
    std::array<std::uint64_t, count> lastUse_{};
    std::uint64_t uses_ = 0;
};

} // namespace loadline::ui
