#include "app/cli/record_summary.h"

#include "app/cli/program.h"
#include "app/cli/report_findings.h"
#include "app/common/messages.h"
#include "core/model/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

constexpr std::size_t maxFindings = 5;

std::string peaksText(const std::vector<Peak>& peaks)
{
    std::string text;
    for (const Peak& peak : peaks) {
        if (peak.value) {
            text += fmt::format("{} {} {}", text.empty() ? "Peaks:" : ",", peak.label,
                                formatValue(*peak.value, peak.metric->unit));
        }
    }
    return text;
}

void addFindings(std::vector<std::string>& lines, const Findings& findings)
{
    const std::size_t shown = std::min(findings.found.size(), maxFindings);
    for (const Finding& finding : std::span(findings.found).first(shown)) {
        lines.push_back(headlineOf(finding));
    }
    if (nothingWasChecked(findings)) {
        lines.push_back(absenceOf(findings));
    } else if (shown == 0) {
        lines.push_back(fmt::format("{} `{} report` says more.", absenceOf(findings), cliName));
    } else {
        const std::size_t more = findings.found.size() - shown;
        lines.push_back(fmt::format("`{} report` has {}the numbers and what to try next.", cliName,
                                    more > 0 ? fmt::format("{} more, ", more) : ""));
    }
}

} // namespace

void tellSummary(std::string_view headline, const RunningSummary& summary)
{
    std::vector<std::string> lines;
    if (std::string peaks = peaksText(summary.peaks()); !peaks.empty()) {
        lines.push_back(std::move(peaks));
    }
    addFindings(lines, summary.findings());
    tellUser(cliName, headline, lines);
}

} // namespace loadline
