#pragma once

#include "core/model/entities.h"

#include <QStringList>

#include <memory>
#include <vector>

namespace loadline::ui {

/// What the inspector shows, as plain text.
struct Report {
    static constexpr int maxFigures = 4;

    struct Row {
        QString name;
        QString detail;      ///< Tells it from its namesakes.
        QString coverage;    ///< Says for how long it has values, unless that is all the time.
        QStringList figures; ///< They fill the last columns.
        QString note;
        TaskId process;
        bool hasGap = false;

        QString label() const { return detail.isEmpty() ? name : name + u' ' + detail; }
    };
    struct Section {
        QString title;
        QStringList headings; ///< Of the last columns.
        bool startsOpen = true;
        std::vector<Row> rows;
    };

    std::vector<Section> sections; ///< None is empty.
    QStringList remarks;
};

using ReportPtr = std::shared_ptr<const Report>;

/// The rows in which every word of `filter` occurs, in any letter case. A section's title counts for its rows.
Report filtered(const Report& report, const QString& filter);

/// With columns that line up in a font of fixed width.
QString textOf(const Report& report);

} // namespace loadline::ui
