#include "core/formats/prometheus/targets.h"

#include "core/formats/prometheus/names.h"
#include "core/model/text.h"
#include "core/platform/system/system.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::prometheus {
namespace {

constexpr std::size_t maxChosen = 64;
constexpr std::size_t maxNamed = 8;

std::string someNames(const std::vector<Target>& targets)
{
    std::string names;
    for (std::size_t index = 0; index < std::min(targets.size(), maxNamed); ++index) {
        names += (index > 0 ? ", " : "") + printable(targets[index].recording.host);
    }
    return targets.size() > maxNamed ? fmt::format("{} and {} more", names, targets.size() - maxNamed) : names;
}

template <typename Name>
void renameNamesakes(std::vector<Target>& targets, const Name& name)
{
    std::map<std::string, int> uses;
    for (const Target& target : targets) {
        ++uses[target.recording.host];
    }
    for (Target& target : targets) {
        if (uses[target.recording.host] > 1) {
            target.recording.host = name(target);
        }
    }
}

bool picks(const std::string& pattern, const Target& target)
{
    return matchesHost(pattern, target.recording.host) || pattern == target.instance ||
           globMatches(pattern, target.instance);
}

} // namespace

std::string Target::selector(std::string_view matchers) const
{
    return fmt::format("{{{},job={},instance={}}}", matchers, quotedString(job), quotedString(instance));
}

std::vector<Target> findTargets(const Fetch& fetch, const Windows& windows)
{
    Querier querier(fetch);
    const Querier::Piece piece = querier.ask(overWindow("last_over_time", hostInfo, windows.end() - windows.start),
                                             windows.from(windows.count - 1, 1));
    std::set<std::tuple<std::string, std::string, std::string>> seen;
    std::vector<Target> targets;
    for (const ReplySeries& series : piece.series) {
        if (auto recording = hostFrom(series.labels)) {
            Target target;
            target.job = series.label("job");
            target.instance = series.label("instance");
            target.nodename = recording->host;
            target.recording = std::move(*recording);
            target.recording.start = windows.start;
            if (seen.emplace(target.job, target.instance, target.nodename).second) {
                targets.push_back(std::move(target));
            }
        }
    }
    if (targets.empty()) {
        const std::string warning = querier.warnings().empty() ? "" : ". " + *querier.warnings().begin();
        throw Failure(fmt::format("there is no {} in that time range. Check that Prometheus scrapes loadline-cli "
                                  "serve, and that this machine's clock is right{}",
                                  hostInfo, warning));
    }
    renameNamesakes(targets, [](const Target& one) { return fmt::format("{} ({})", one.nodename, one.instance); });
    renameNamesakes(targets,
                    [](const Target& one) { return fmt::format("{} ({} {})", one.nodename, one.job, one.instance); });
    std::ranges::sort(targets, {}, [](const Target& one) -> const std::string& { return one.recording.host; });
    return targets;
}

bool matchesHost(const std::string& pattern, const std::string& name)
{
    return pattern == name || globMatches(pattern, name) || globMatches(pattern + " (*)", name);
}

std::vector<Target> chooseTargets(const std::vector<Target>& targets, const std::vector<std::string>& patterns)
{
    for (const std::string& pattern : patterns) {
        if (std::ranges::none_of(targets, [&](const Target& target) { return picks(pattern, target); })) {
            throw Failure(fmt::format("no host matches '{}' in that time range. There are samples of {}",
                                      printable(pattern), someNames(targets)));
        }
    }
    std::vector<Target> chosen;
    std::ranges::copy_if(targets, std::back_inserter(chosen), [&](const Target& target) {
        return patterns.empty() || std::ranges::any_of(patterns, [&](const auto& one) { return picks(one, target); });
    });
    if (chosen.size() > maxChosen) {
        throw Failure(fmt::format("{} hosts are more than the limit of {} in a window. Choose among {}", chosen.size(),
                                  maxChosen, someNames(chosen)));
    }
    return chosen;
}

} // namespace loadline::prometheus
