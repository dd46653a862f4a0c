#include "ui/models/processes/watch_rule.h"

#include "core/model/cgroup_path.h"
#include "core/platform/process/process_names.h"
#include "core/platform/system/system.h"
#include "ui/theme/text.h"

#include <QStringList>

#include <algorithm>

namespace loadline::ui {
namespace {

using RuleKind = WatchRule::Kind;

template <typename List>
auto& patternsOf(List& watch, RuleKind kind)
{
    return kind == RuleKind::Name ? watch.names : kind == RuleKind::CommandLine ? watch.commandLines : watch.cgroups;
}

bool usesGpu(const std::optional<Reading>& reading)
{
    return reading && (reading->gap() == nullptr || reading->gap()->reason != GapReason::Denied);
}

bool hasOpenBracket(std::string_view glob)
{
    bool open = false;
    for (std::size_t next = 0; next < glob.size(); next += glob[next] == '\\' ? 2 : 1) {
        open = glob[next] == '[' || (open && glob[next] != ']');
    }
    return open;
}

bool covers(const WatchRule& rule, const std::string& group, const ProcessRow& row)
{
    switch (rule.kind) {
    case RuleKind::Name:
        return processIsNamed(rule.pattern, row.name, row.commandLine);
    case RuleKind::CommandLine:
        return !row.commandLine.empty() && globMatches(rule.pattern, row.commandLine);
    case RuleKind::Cgroup:
        return (row.cgroup + '/').starts_with(group);
    case RuleKind::GpuProcesses:
        break;
    }
    return usesGpu(row.gpu) || usesGpu(row.gpuMemory);
}

} // namespace

std::vector<WatchRule> WatchRule::allOf(const WatchList& watch)
{
    std::vector<WatchRule> rules;
    if (watch.gpuProcesses) {
        rules.push_back({RuleKind::GpuProcesses});
    }
    for (const RuleKind each : {RuleKind::Name, RuleKind::CommandLine, RuleKind::Cgroup}) {
        for (const std::string& text : patternsOf(watch, each)) {
            rules.push_back({each, text});
        }
    }
    return rules;
}

WatchRule WatchRule::forName(std::string_view name)
{
    WatchRule rule;
    for (const char character : name) {
        if (std::string_view("*?[\\").find(character) != std::string_view::npos) {
            rule.pattern += '\\';
        }
        rule.pattern += character;
    }
    return rule;
}

WatchRule WatchRule::forFilter(const QString& filter, const ProcessNodes& nodes)
{
    if (filter.isEmpty() || filter.contains(u'*')) {
        return {filter.contains(u' ') ? RuleKind::CommandLine : RuleKind::Name, filter.toStdString()};
    }
    // The filter takes any letter case and a rule does not, so the rule is spelled as a process is.
    WatchRule inName;
    for (const auto& [id, node] : nodes) {
        if (node.name.compare(filter, Qt::CaseInsensitive) == 0) {
            return forName(node.row.name);
        }
        if (const qsizetype at = node.name.indexOf(filter, 0, Qt::CaseInsensitive); at >= 0) {
            inName.pattern = '*' + forName(node.name.mid(at, filter.size()).toStdString()).pattern + '*';
        }
    }
    std::string words = '*' + forName(filter.toStdString()).pattern + '*';
    std::ranges::replace(words, ' ', '*');
    return inName.pattern.empty() ? WatchRule{RuleKind::CommandLine, words} : inName;
}

QString WatchRule::label() const
{
    switch (kind) {
    case RuleKind::Name:
        return tr("Named %1").arg(displayText(pattern));
    case RuleKind::CommandLine:
        return tr("Command line %1").arg(displayText(pattern));
    case RuleKind::Cgroup:
        if (const auto container = containerOf(pattern); container && container->cgroup == pattern) {
            return displayText(container->name);
        }
        return tr("In cgroup %1").arg(displayText(pattern));
    case RuleKind::GpuProcesses:
        break;
    }
    return tr("All GPU processes");
}

QString WatchRule::problem(const WatchList& watch) const
{
    if (std::ranges::count(allOf(watch), *this) > 0) {
        return tr("There is such a rule already.");
    }
    if (kind == RuleKind::GpuProcesses) {
        return {};
    }
    if (kind == RuleKind::Cgroup) {
        if (!pattern.starts_with('/') || pattern.find_first_of("*?") != std::string::npos) {
            return tr("Give a path that starts with / and has no wildcards, as in /proc/PID/cgroup.");
        }
        return groupPath(pattern) == "/" ? tr("That would watch every process.") : QString();
    }
    if (pattern.empty()) {
        return tr("Type a pattern. * stands for any text, and ? for one character.");
    }
    if (pattern.find_first_not_of('*') == std::string::npos) {
        return tr("That would watch every process.");
    }
    if (hasOpenBracket(pattern)) {
        return tr("A [ is not closed. Write \\[ for the bracket itself.");
    }
    return kind == RuleKind::Name && pattern.starts_with('/')
               ? tr("A name has no folder. Match the command line instead.")
               : QString();
}

std::vector<const ProcessNode*> WatchRule::matches(const ProcessNodes& nodes) const
{
    const std::string group = groupPath(pattern);
    std::vector<const ProcessNode*> found;
    for (const auto& [id, node] : nodes) {
        if (!node.exited && covers(*this, group, node.row)) {
            found.push_back(&node);
        }
    }
    return found;
}

WatchList WatchRule::addedTo(WatchList watch, const ProcessNodes& nodes) const
{
    for (const ProcessNode* node : matches(nodes)) {
        std::erase(watch.excluded, node->row.id);
    }
    if (kind == RuleKind::GpuProcesses) {
        watch.gpuProcesses = true;
    } else {
        patternsOf(watch, kind).push_back(pattern);
    }
    return watch;
}

WatchList WatchRule::removedFrom(WatchList watch) const
{
    if (kind == RuleKind::GpuProcesses) {
        watch.gpuProcesses = false;
    } else {
        std::erase(patternsOf(watch, kind), pattern);
    }
    return watch;
}

std::vector<int> countMatches(const WatchList& watch, const ProcessNodes& nodes)
{
    const std::vector<WatchRule> rules = WatchRule::allOf(watch);
    std::vector<std::string> groups;
    std::ranges::transform(rules, std::back_inserter(groups), groupPath, &WatchRule::pattern);
    std::vector<int> counts(rules.size());
    for (const auto& [id, node] : nodes) {
        if (!node.watched() || node.watch() != ProcessRow::Watch::Chosen) {
            continue;
        }
        bool explained = std::ranges::count(watch.processes, id) > 0;
        for (std::size_t rule = 0; rule < rules.size(); ++rule) {
            if (covers(rules[rule], groups[rule], node.row)) {
                ++counts[rule];
                explained = true;
            }
        }
        // The sampler also goes by what no row has, such as the executable's name. A lone pattern is then the cause.
        if (!explained && rules.size() == (watch.gpuProcesses ? 2U : 1U)) {
            ++counts.back();
        }
    }
    return counts;
}

} // namespace loadline::ui
