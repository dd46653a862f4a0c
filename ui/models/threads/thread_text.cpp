#include "ui/models/threads/thread_text.h"

#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"

#include <QCoreApplication>

namespace loadline::ui {
namespace {

using Kind = ThreadMapRow::Kind;

struct ThreadText {
    Q_DECLARE_TR_FUNCTIONS(ThreadText)
};

QString identity(const ThreadMapRow& row)
{
    if (!row.process) {
        return threadRowName(row);
    }
    const QString process = ThreadText::tr("%1 (PID %2)").arg(row.process->name, QString::number(row.process->id.id));
    if (row.thread) {
        return ThreadText::tr("%1 (TID %2) of %3").arg(row.thread->name, QString::number(row.thread->id.id), process);
    }
    return row.key.kind == Kind::Process ? process : ThreadText::tr("%1 of %2").arg(threadRowName(row), process);
}

QString commandLine(const ThreadMapRow& row, const Directory& directory)
{
    constexpr qsizetype longest = 96;
    const ProcessInfo* info = row.process && row.depth == 0 ? directory.process(row.process->id) : nullptr;
    const QString text = info != nullptr ? displayText(info->commandLine) : QString();
    // The end has the arguments that tell workers apart.
    return text.size() > longest ? text.left(longest / 2) + u'…' + text.right(longest / 2) : text;
}

} // namespace

QString threadRowName(const ThreadMapRow& row)
{
    switch (row.key.kind) {
    case Kind::Process:
        return row.process->name;
    case Kind::Pool:
        return QStringLiteral("%1 ×%2").arg(displayText(row.key.pool), QString::number(row.children.size()));
    case Kind::Brief:
        return (row.process ? ThreadText::tr("%1 short-lived threads") : ThreadText::tr("%1 short-lived processes"))
            .arg(row.children.size());
    case Kind::Thread:
        break;
    }
    return row.thread->name;
}

QString threadCellText(const std::optional<Reading>& reading, IndexedTask::Series which)
{
    if (!reading) {
        return noReading();
    }
    if (const Gap* gap = reading->gap()) { // A column has no room for the longest reason, which the tooltip gives.
        return gap->reason == GapReason::Unsupported ? ThreadText::tr("n/a") : reasonText(gap->reason);
    }
    const double value = *reading->value();
    const bool exact = reading->qualifier() == Qualifier::None;
    return qualified(which == IndexedTask::Time ? stopwatchText(fromSeconds(value), value < 3600 && exact ? 2 : 0)
                                                : QString::number(value, 'f', value < 99.95 ? 1 : 0),
                     reading->qualifier());
}

QString threadRowDetails(const ThreadMapRow& row, const Snapshot& snapshot, Nanoseconds time)
{
    using enum IndexedTask::Series;
    using Part = std::pair<IndexedTask::Series, QString>;
    QStringList lines{identity(row), commandLine(row, *snapshot.directory())};
    QStringList caveats;
    const auto add = [&](const QString& label, Unit unit, std::initializer_list<Part> parts) {
        QStringList texts;
        for (const auto& [which, pattern] : parts) {
            if (const auto reading = row.reading(snapshot, which, time)) {
                texts << pattern.arg(readingText(*reading, unit));
                caveats << caveat(*reading);
            }
        }
        if (!texts.isEmpty()) {
            lines << label.arg(texts.join(QStringLiteral(", ")));
        }
    };
    const QString plain = QStringLiteral("%1");
    add(ThreadText::tr("Running: %1"), Unit::Percent, {{Cpu, plain}});
    add(ThreadText::tr("Waiting for a core: %1"), Unit::Percent, {{Wait, plain}});
    add(ThreadText::tr("Waiting on disk: %1"), Unit::Percent, {{Disk, plain}});
    if (row.thread) {
        add(ThreadText::tr("State: %1"), Unit::Percent,
            {{Running, ThreadText::tr("%1 runnable")},
             {Sleeping, ThreadText::tr("%1 sleeping")},
             {Stopped, ThreadText::tr("%1 stopped")}});
        add(ThreadText::tr("Mode: %1"), Unit::Percent,
            {{User, ThreadText::tr("%1 user")}, {System, ThreadText::tr("%1 system")}});
        add(ThreadText::tr("Last CPU: %1"), Unit::One, {{LastCpu, plain}});
        add(ThreadText::tr("Switches: %1"), Unit::PerSecond,
            {{Blocked, ThreadText::tr("%1 voluntary")}, {Preempted, ThreadText::tr("%1 involuntary")}});
        add(ThreadText::tr("Migrations: %1"), Unit::PerSecond, {{Migrations, plain}});
        add(ThreadText::tr("Faults: %1"), Unit::PerSecond,
            {{MinorFaults, ThreadText::tr("%1 minor")}, {MajorFaults, ThreadText::tr("%1 major")}});
    }
    if (row.process && !row.process->watched) {
        lines << ThreadText::tr("It is no longer watched.");
    } else if (row.endedBy(Nanoseconds::max())) {
        lines << (row.thread || row.key.kind == Kind::Process ? ThreadText::tr("It has exited.")
                                                              : ThreadText::tr("They have ended."));
    }
    caveats.removeDuplicates();
    lines << caveats;
    lines.removeAll(QString());
    return lines.join(u'\n');
}

} // namespace loadline::ui
