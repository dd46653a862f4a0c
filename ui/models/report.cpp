#include "ui/models/report.h"

#include <algorithm>

namespace loadline::ui {
namespace {

QString lineOf(const QString& label, qsizetype labelWidth, const QStringList& figures, qsizetype columns)
{
    constexpr qsizetype figureWidth = 13;
    QString line = label.leftJustified(labelWidth + (columns - figures.size()) * figureWidth);
    for (const QString& figure : figures) {
        line += u' ' + figure.rightJustified(figureWidth - 1);
    }
    return line;
}

} // namespace

Report filtered(const Report& report, const QString& filter)
{
    const QStringList words = filter.split(u' ', Qt::SkipEmptyParts);
    Report result{.remarks = report.remarks};
    for (const Report::Section& section : report.sections) {
        Report::Section kept{.title = section.title, .headings = section.headings};
        std::ranges::copy_if(section.rows, std::back_inserter(kept.rows), [&](const Report::Row& row) {
            return std::ranges::all_of(words, [&](const QString& word) {
                return row.name.contains(word, Qt::CaseInsensitive) || row.detail.contains(word, Qt::CaseInsensitive) ||
                       section.title.contains(word, Qt::CaseInsensitive);
            });
        });
        if (!kept.rows.empty()) {
            result.sections.push_back(std::move(kept));
        }
    }
    return result;
}

QString textOf(const Report& report)
{
    const QString indent = QStringLiteral("  ");
    QStringList lines = report.remarks;
    for (const Report::Section& section : report.sections) {
        qsizetype width = section.title.size();
        for (const Report::Row& row : section.rows) {
            width = std::max(width, indent.size() + row.label().size());
        }
        const qsizetype columns = std::max<qsizetype>(section.headings.size(), 1);
        lines << QString() << lineOf(section.title, width, section.headings, columns).trimmed();
        for (const Report::Row& row : section.rows) {
            const QString line = lineOf(indent + row.label(), width, row.figures, columns);
            lines << (row.coverage.isEmpty() ? line : line + indent + row.coverage);
        }
    }
    return lines.join(u'\n') + u'\n';
}

} // namespace loadline::ui
