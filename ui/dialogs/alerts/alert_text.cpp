#include "ui/dialogs/alerts/alert_text.h"

#include "core/model/units.h"
#include "ui/theme/names.h"
#include "ui/theme/text.h"

#include <QCoreApplication>

#include <cmath>

namespace loadline::ui {
namespace {

struct AlertText {
    Q_DECLARE_TR_FUNCTIONS(AlertText)
};

QString figureText(const AlertRule& rule, double figure)
{
    // formatValue() rounds to whole percent, at which 99.5 would read as 100.
    return rule.ofLimit || rule.metric->unit == Unit::Percent
               ? QString::number(std::round(figure * 100) / 100, 'g', 10) + QStringLiteral(" %")
               : displayText(formatValue(figure, rule.metric->unit));
}

/// "below 5 % for 5 min"
QString thresholdText(const AlertRule& rule)
{
    QString text = figureText(rule, rule.threshold);
    text = rule.ofLimit ? AlertText::tr("%1 of the limit").arg(text) : text;
    text = (rule.kind == AlertRule::Kind::Above ? AlertText::tr("above %1") : AlertText::tr("below %1")).arg(text);
    return rule.hold > Nanoseconds{0} ? AlertText::tr("%1 for %2").arg(text, durationText(rule.hold)) : text;
}

QString taskText(const std::string& name, TaskId task)
{
    return QStringLiteral("%1 (%2)").arg(name.empty() ? namelessLabel() : displayText(name), QString::number(task.id));
}

QString causeText(const AlertRule& rule, const Alert::Cause& cause, const Directory& directory)
{
    const Subject& subject = cause.subject;
    QStringList words;
    if (subject.process) {
        words << taskText(cause.processName, subject.process);
    }
    if (subject.thread) {
        words << AlertText::tr("thread %1").arg(taskText(cause.threadName, subject.thread));
    }
    if (!subject.device.empty()) {
        words << deviceLabel(directory, subject.device);
    }
    if (!subject.part.empty()) {
        words << partName(subject.part);
    }
    const QString name = words.isEmpty() ? displayText(rule.metric->id.text()) : words.join(u' ');
    return cause.figure ? AlertText::tr("%1 at %2").arg(name, figureText(rule, *cause.figure)) : name;
}

} // namespace

QString deviceLabel(const Directory& directory, const std::string& device)
{
    const DeviceInfo* known = directory.device(device);
    return known != nullptr ? AlertText::tr("GPU %1").arg(deviceNumber(directory, *known)) : displayText(device);
}

QString conditionText(const AlertRule& rule, const Directory& directory)
{
    const QString process = displayText(rule.process);
    if (rule.kind == AlertRule::Kind::Exit) {
        return !process.isEmpty() ? AlertText::tr("the watched process %1 ends").arg(process)
               : rule.descendants ? AlertText::tr("a watched process or a descendant ends")
                                  : AlertText::tr("a watched process ends");
    }
    if (rule.metric == nullptr) {
        return AlertText::tr("no metric");
    }
    QStringList clauses{displayText(rule.metric->id.text()) + u' ' + thresholdText(rule)};
    if (!rule.device.empty()) {
        clauses << AlertText::tr("on %1").arg(deviceLabel(directory, rule.device));
    }
    if (!process.isEmpty()) {
        clauses << AlertText::tr("in %1").arg(process);
    }
    if (!rule.part.empty()) {
        clauses << AlertText::tr("part %1").arg(displayText(rule.part));
    }
    return clauses.join(", ");
}

QString titleOf(const AlertRule& rule, const Directory& directory)
{
    return rule.name.empty() ? conditionText(rule, directory) : displayText(rule.name);
}

QString detailOf(const Alert& alert, const Directory& directory)
{
    QStringList causes;
    for (const Alert::Cause& cause : alert.causes) {
        causes << causeText(alert.rule, cause, directory);
    }
    QString list = causes.join(", ");
    if (alert.count > alert.causes.size()) {
        list = AlertText::tr("%1 and %2 more").arg(list, QString::number(alert.count - alert.causes.size()));
    }
    if (alert.rule.kind == AlertRule::Kind::Exit) {
        return AlertText::tr("%1 ended").arg(list);
    }
    return alert.rule.name.empty() ? list : AlertText::tr("%1, %2").arg(list, thresholdText(alert.rule));
}

QString faultText(const AlertRule& rule)
{
    const auto fault = faultOf(rule);
    if (!fault) {
        return {};
    }
    switch (*fault) {
    case RuleFault::NoMetric:
        return AlertText::tr("There is no such metric. Choose one from the list.");
    case RuleFault::NoLimit:
        return AlertText::tr("This metric has no limit to take a percentage of.");
    case RuleFault::BadThreshold:
        return AlertText::tr("The threshold must be a number, 0 or more.");
    case RuleFault::NeverAbove:
        return AlertText::tr("This is never above %1. Lower the threshold.").arg(figureText(rule, *ceilingOf(rule)));
    case RuleFault::NeverBelow:
        return AlertText::tr("Nothing is ever below 0. Raise the threshold.");
    case RuleFault::BadHold:
        return AlertText::tr("The time must be like 30s, 5min or 2h, and a week at most.");
    }
    return {};
}

} // namespace loadline::ui
