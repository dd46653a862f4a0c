#include "ui/models/processes/process_cells.h"

#include "core/model/units.h"
#include "ui/theme/names.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"

#include <QStringList>

namespace loadline::ui {
namespace {

QString shortened(const std::string& bytes)
{
    constexpr std::size_t longest = 600;
    return bytes.size() > longest ? displayText(std::string_view(bytes).substr(0, longest)) + u'…' : displayText(bytes);
}

bool isPercentage(ProcessColumn column)
{
    return column == ProcessColumn::Cpu || column == ProcessColumn::Gpu;
}

} // namespace

QString ProcessCells::heading(ProcessColumn column)
{
    switch (column) {
    case ProcessColumn::Name:
        return tr("Name");
    case ProcessColumn::Pid:
        return tr("PID");
    case ProcessColumn::Cpu:
        return tr("CPU");
    case ProcessColumn::Memory:
        return tr("Memory");
    case ProcessColumn::Gpu:
        return tr("GPU");
    case ProcessColumn::GpuMemory:
        return tr("VRAM");
    case ProcessColumn::Rank:
        return tr("Rank");
    case ProcessColumn::Container:
        return tr("Container");
    case ProcessColumn::User:
        return tr("User");
    case ProcessColumn::CommandLine:
        return tr("Command line");
    }
    return {};
}

QString ProcessCells::meaning(ProcessColumn column)
{
    switch (column) {
    case ProcessColumn::Name:
        return tr("Tick a process to watch it");
    case ProcessColumn::Pid:
        return tr("Process id");
    case ProcessColumn::Cpu:
        return tr("CPU of all its threads; 100 % is one core");
    case ProcessColumn::Memory:
        return tr("Memory resident in RAM");
    case ProcessColumn::Gpu:
        return tr("Its share of the GPU that it uses most");
    case ProcessColumn::GpuMemory:
        return tr("Its memory on all GPUs");
    case ProcessColumn::Rank:
        return tr("Its rank in a distributed job; filter with rank=3");
    case ProcessColumn::Container:
        return tr("The container or Slurm job that it runs in");
    case ProcessColumn::User:
        return tr("The user who runs it");
    case ProcessColumn::CommandLine:
        return tr("The program and its arguments");
    }
    return {};
}

QString ProcessCells::text(const ProcessNode& node, ProcessColumn column, const std::optional<Reading>& figure)
{
    if (column == ProcessColumn::Name) {
        return node.kept || node.recalled ? tr("%1 (exited)").arg(node.name) : node.name;
    }
    if (isText(column)) {
        return shortened(node.text(column));
    }
    if (!figure) {
        return node.gone() && column == ProcessColumn::Cpu ? tr("exited") : QString();
    }
    const auto number = figure->value();
    if (!number) {
        return tr("n/a");
    }
    if (!isMeasured(column)) {
        return QString::number(qRound(*number));
    }
    // Whole percentages keep the digits of a column in line.
    return qualified(isPercentage(column) ? tr("%1 %").arg(qRound(*number))
                                          : displayText(formatValue(*number, Unit::Bytes)),
                     figure->qualifier());
}

QString ProcessCells::explanation(const ProcessNode& node, const std::optional<Reading>& figure)
{
    const ProcessRow& row = node.row;
    if (figure && !caveat(*figure).isEmpty()) {
        return caveat(*figure);
    }
    if (row.id.started == TaskId::unknownStart) {
        return tr("PID %1").arg(row.id.id) + u'\n' + whyNameless();
    }
    QStringList facts{node.name, tr("PID %1").arg(row.id.id), displayText(row.user), displayText(row.container)};
    if (row.rank) {
        facts << tr("rank %1").arg(*row.rank);
    }
    if (!node.exited) {
        facts << (row.threads == 1 ? tr("1 thread") : tr("%n threads", nullptr, row.threads));
    }
    facts.removeAll(QString());
    QStringList lines{facts.join(QStringLiteral(" · "))};
    if (!row.commandLine.empty()) {
        lines << shortened(row.commandLine);
    }
    if (row.cgroup.size() > 1) {
        lines << tr("cgroup %1").arg(shortened(row.cgroup));
    }
    if (node.watched() && node.watch() == ProcessRow::Watch::Descendant) {
        lines << tr("Watched along with its parent.");
    }
    return lines.join(u'\n');
}

bool ProcessCells::isFaint(const ProcessNode& node, ProcessColumn column, const std::optional<Reading>& figure)
{
    if ((node.exited && !node.recalled) || !node.matches || column == ProcessColumn::Pid) {
        return true;
    }
    return isMeasured(column) && (!figure || qRound64(figure->value().value_or(0)) == 0);
}

} // namespace loadline::ui
