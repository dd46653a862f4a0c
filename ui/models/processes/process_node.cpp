#include "ui/models/processes/process_node.h"

#include "ui/theme/names.h"
#include "ui/theme/text.h"

#include <QStringList>

namespace loadline::ui {

void ProcessNode::update(const ProcessRow& newRow)
{
    if (searchText.isEmpty() || newRow.name != row.name || newRow.user != row.user ||
        newRow.commandLine != row.commandLine || newRow.container != row.container || newRow.rank != row.rank) {
        name = newRow.id.started == TaskId::unknownStart ? namelessLabel() : displayText(newRow.name);
        sortName = name.toCaseFolded();
        const QStringList fields{name,
                                 QString::number(newRow.id.id),
                                 displayText(newRow.user),
                                 displayText(newRow.commandLine),
                                 displayText(newRow.container),
                                 newRow.rank ? QStringLiteral("rank=%1 ").arg(*newRow.rank) : QString()};
        searchText = fields.join(u' ').toCaseFolded();
    }
    row = newRow;
    exited = kept = recalled = false;
    everChosen = everChosen || row.watch == ProcessRow::Watch::Chosen;
}

std::optional<Reading> ProcessNode::figure(ProcessColumn column) const
{
    switch (column) {
    case ProcessColumn::Pid:
        return Reading(row.id.id);
    case ProcessColumn::Rank:
        return row.rank ? std::optional(Reading(*row.rank)) : std::nullopt;
    case ProcessColumn::Cpu:
        return row.cpu;
    case ProcessColumn::Memory:
        return row.resident;
    case ProcessColumn::Gpu:
        return row.gpu;
    case ProcessColumn::GpuMemory:
        return row.gpuMemory;
    default:
        return std::nullopt;
    }
}

const std::string& ProcessNode::text(ProcessColumn column) const
{
    switch (column) {
    case ProcessColumn::Container:
        return row.container;
    case ProcessColumn::User:
        return row.user;
    case ProcessColumn::CommandLine:
        return row.commandLine;
    default:
        return row.name;
    }
}

} // namespace loadline::ui
