#include "app/cli/report_findings.h"

#include "app/cli/json.h"
#include "core/analysis/findings/analyzer.h"
#include "core/model/text.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

std::string uncheckedText(const std::vector<Unchecked>& unchecked)
{
    std::vector<Unchecked> byReason;
    for (const Unchecked& rule : unchecked) {
        const auto same = std::ranges::find(byReason, rule.reason, &Unchecked::reason);
        if (same == byReason.end()) {
            byReason.push_back(rule);
        } else {
            same->id += ", " + rule.id;
        }
    }
    std::string text = byReason.empty() ? "" : "Could not be checked\n";
    for (const Unchecked& rules : byReason) {
        text += fmt::format("  {}: {}\n", rules.id, printable(rules.reason));
    }
    return text;
}

} // namespace

double secondsOf(Nanoseconds time)
{
    return toSeconds(std::chrono::round<std::chrono::milliseconds>(time));
}

std::string headlineOf(const Finding& finding)
{
    // In seconds, as --from and --to take them.
    const std::string often = finding.episodes > 1 ? fmt::format("{} times, the longest ", finding.episodes) : "";
    return fmt::format("{}, {} of the run, {}{:.1f} s to {:.1f} s: {}", finding.id, shareText(finding), often,
                       toSeconds(finding.range.from), toSeconds(finding.range.to), printable(finding.summary));
}

bool nothingWasChecked(const Findings& findings)
{
    return findings.unchecked.size() == Analyzer::ruleCount();
}

std::string absenceOf(const Findings& findings)
{
    if (nothingWasChecked(findings)) {
        return "Nothing could be checked: findings need 5 s or more of a job's readings.";
    }
    return findings.unchecked.empty() ? "Nothing stands out." : "Nothing stands out in what could be checked.";
}

std::string findingsText(const Findings& findings)
{
    std::string text = "Findings\n";
    for (const Finding& finding : findings.found) {
        text += fmt::format("  {}\n", headlineOf(finding));
        for (const Evidence& evidence : finding.evidence) {
            text += fmt::format("    {}: {}\n", printable(evidence.label), formatValue(evidence.value, evidence.unit));
        }
        text += fmt::format("    Next: {}\n", printable(finding.advice));
    }
    if (findings.found.empty()) {
        text += fmt::format("  {}\n", absenceOf(findings));
    }
    return text + uncheckedText(findings.unchecked);
}

Json findingsJson(const Findings& findings)
{
    Json list = Json::array();
    for (const Finding& finding : findings.found) {
        Json numbers = Json::array();
        for (const Evidence& evidence : finding.evidence) {
            numbers.push_back(
                {{"label", evidence.label}, {"value", evidence.value}, {"unit", symbolOf(evidence.unit)}});
        }
        Json ranges = Json::array();
        for (const TimeRange range : finding.ranges) {
            ranges.push_back({secondsOf(range.from), secondsOf(range.to)});
        }
        list.push_back({{"id", finding.id},
                        {"from_s", secondsOf(finding.range.from)},
                        {"to_s", secondsOf(finding.range.to)},
                        {"share", finding.share},
                        {"ranges", std::move(ranges)},
                        {"summary", finding.summary},
                        {"evidence", std::move(numbers)},
                        {"advice", finding.advice}});
    }
    return list;
}

Json uncheckedJson(const Findings& findings)
{
    Json list = Json::array();
    for (const Unchecked& rule : findings.unchecked) {
        list.push_back({{"id", rule.id}, {"reason", rule.reason}});
    }
    return list;
}

} // namespace loadline
