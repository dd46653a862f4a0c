#include "ui/pages/compare/comparison_report.h"

#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"

#include <QCoreApplication>

namespace loadline::ui {
namespace {

struct Words {
    Q_DECLARE_TR_FUNCTIONS(Comparison)
};

constexpr std::size_t seriesOverall = 20;
constexpr std::size_t seriesByPhase = 8;
constexpr std::size_t maxPhases = 100;
constexpr std::size_t maxOpenPhases = 4;

QString statisticText(Statistic statistic)
{
    return statistic == Statistic::Mean    ? Words::tr("mean")
           : statistic == Statistic::Peak  ? Words::tr("peak")
           : statistic == Statistic::Total ? Words::tr("total")
                                           : QString();
}

Report::Row rowOf(const Difference& difference)
{
    Report::Row row{.name = catalogueText(difference.label)};
    QStringList details{displayText(difference.owner), statisticText(difference.statistic)};
    details.removeAll(QString());
    row.detail = details.join(QStringLiteral(", "));

    QStringList notes;
    if (difference.metric != nullptr) {
        notes << catalogueText(difference.metric->meaning);
    }
    const auto add = [&](const std::optional<Reading>& reading, const QString& run) {
        row.figures << (reading ? readingText(*reading, difference.unit) : noReading());
        if (const QString remark = reading ? caveat(*reading) : Words::tr("It has no such thing."); !remark.isEmpty()) {
            notes << run + QStringLiteral(": ") + remark;
        }
    };
    add(difference.a, Words::tr("Baseline"));
    add(difference.b, Words::tr("This run"));
    row.figures << (!difference.a   ? Words::tr("new")
                    : !difference.b ? Words::tr("gone")
                                    : QString::fromStdString(changeText(difference)));
    row.note = notes.join(u'\n');
    row.process = difference.subjectB ? difference.subjectB->process : TaskId();
    return row;
}

QString titleOf(const ComparedSpan& span)
{
    if (!span.phase) {
        return Words::tr("Overall");
    }
    const QString name = displayText(*span.phase);
    return span.occurrence > 1 ? Words::tr("Phase %1 (#%2)").arg(name, QString::number(span.occurrence))
                               : Words::tr("Phase %1").arg(name);
}

} // namespace

Report reportOf(const Comparison& comparison)
{
    const Comparison brief = abridged(comparison, seriesOverall, seriesByPhase, maxPhases);
    Report report;
    for (const ComparedSpan& span : brief.spans) {
        Report::Section& section = report.sections.emplace_back();
        section.title = titleOf(span);
        section.headings = {Words::tr("baseline"), Words::tr("this run"), Words::tr("change")};
        section.startsOpen = !span.phase || brief.spans.size() <= maxOpenPhases + 1;
        for (const Difference& difference : span.differences) {
            section.rows.push_back(rowOf(difference));
        }
    }
    if (!brief.spans.empty() && brief.spans.front().differences.size() == 1) {
        report.remarks << Words::tr("No series differs much overall.");
    }
    if (brief.spans.size() < comparison.spans.size()) {
        report.remarks << Words::tr("Of %1 phases, these %2 differ most in duration.")
                              .arg(comparison.spans.size() - 1)
                              .arg(brief.spans.size() - 1);
    }
    return report;
}

} // namespace loadline::ui
