#include "app/cli/report_command.h"

#include "app/cli/host_report.h"
#include "app/cli/program.h"
#include "app/common/messages.h"
#include "app/common/option_parser.h"
#include "core/analysis/findings/analyzer.h"
#include "core/analysis/read_snapshot.h"
#include "core/formats/export_excerpt.h"
#include "core/platform/files/output_file.h"

#include <algorithm>

namespace loadline {
namespace {

/// Hands on the frames of a source, and has the rules judge them.
class AnalyzedSource final : public FrameSource {
public:
    AnalyzedSource(FrameSource& source, Nanoseconds from) : source_(source), analyzer_(source.recording(), from) {}

    const Recording& recording() const override { return source_.recording(); }
    double progress() const override { return source_.progress(); }
    FramePtr next() override
    {
        FramePtr frame = source_.next();
        if (frame) {
            analyzer_.append(*frame);
        }
        return frame;
    }

    Findings findings() const { return analyzer_.findings(); }

private:
    FrameSource& source_;
    Analyzer analyzer_;
};

HostReport examine(const HostRecording& host, TimeRange range)
{
    Excerpt excerpt(host.open, {.range = range}, {});
    AnalyzedSource analyzed(excerpt, range.from);
    RememberingSource source(analyzed);
    HostReport report;
    report.statistics = gatherStatistics(source, range.from);
    report.phases = phasesOf(*source.snapshot(), range);
    report.findings = analyzed.findings();
    for (const std::string& warning : excerpt.warnings()) {
        tellUser(cliName, warning);
    }
    return report;
}

} // namespace

TimeRange timesOf(std::span<const HostReport> reports)
{
    std::optional<TimeRange> all;
    for (const HostReport& report : reports) {
        if (const TimeRange times = report.statistics.times; !report.statistics.series.empty()) {
            all = all ? TimeRange{std::min(all->from, times.from), std::max(all->to, times.to)} : times;
        }
    }
    return all.value_or(reports.front().statistics.times);
}

void ReportCommand::addTo(OptionParser& parser)
{
    input_.addTo(parser);
    parser.flag("--json", "Print JSON", [this] { json_ = true; });
}

void ReportCommand::run() const
{
    input_.check("report");
    std::vector<HostReport> reports;
    for (const HostRecording& host : input_.hosts({})) {
        reports.push_back(examine(host, input_.range));
    }
    OutputFile("-", OutputFile::Mode::InPlace, false).write(json_ ? reportJson(reports) : reportText(reports));
}

} // namespace loadline
