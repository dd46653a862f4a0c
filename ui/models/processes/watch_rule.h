#pragma once

#include "core/model/watch_list.h"
#include "ui/models/processes/process_node.h"

#include <QCoreApplication>

namespace loadline::ui {

/// One entry of a watch list that also covers processes yet to start.
struct WatchRule {
    enum class Kind : std::uint8_t { Name, CommandLine, Cgroup, GpuProcesses };

    Kind kind = Kind::Name;
    std::string pattern;

    static std::vector<WatchRule> allOf(const WatchList& watch);
    /// For exactly this name, whatever characters are in it.
    static WatchRule forName(std::string_view name);
    /// The rule that comes nearest to what a filter finds.
    static WatchRule forFilter(const QString& filter, const ProcessNodes& nodes);

    /// Plain text: "Named python*".
    QString label() const;
    /// Why it cannot be added; empty if it can.
    QString problem(const WatchList& watch) const;
    /// The running processes that it matches, as far as their rows tell. They lack the executable's name.
    std::vector<const ProcessNode*> matches(const ProcessNodes& nodes) const;
    /// It brings back its matches that were unticked before.
    WatchList addedTo(WatchList watch, const ProcessNodes& nodes) const;
    WatchList removedFrom(WatchList watch) const;

    bool operator==(const WatchRule&) const = default;

    Q_DECLARE_TR_FUNCTIONS(WatchRule)
};

/// For each rule of WatchRule::allOf(), how many processes are watched because they match it.
std::vector<int> countMatches(const WatchList& watch, const ProcessNodes& nodes);

} // namespace loadline::ui
