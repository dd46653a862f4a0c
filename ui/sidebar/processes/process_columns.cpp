#include "ui/sidebar/processes/process_columns.h"

#include "ui/models/processes/process_cells.h"
#include "ui/settings/configuration.h"

#include <QHeaderView>
#include <QMenu>
#include <QMouseEvent>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QTreeView>

#include <numeric>

namespace loadline::ui {
namespace {

struct Description {
    const char* name;
    const char* widest;
};

constexpr std::array<Description, processColumnCount> descriptions{{{"name", ""},
                                                                    {"pid", "4194304"},
                                                                    {"rank", "10000"},
                                                                    {"cpu", "1000 %"},
                                                                    {"memory", "1000 MiB"},
                                                                    {"gpu", "≈ 99 %"},
                                                                    {"vram", "1000 MiB"},
                                                                    {"container", "Docker 000000000000"},
                                                                    {"user", "www-data"},
                                                                    {"command", "python train.py --config base.yaml"}}};
constexpr std::array firstToGo = {ProcessColumn::Pid,       ProcessColumn::Container, ProcessColumn::Memory,
                                  ProcessColumn::GpuMemory, ProcessColumn::Gpu,       ProcessColumn::Rank,
                                  ProcessColumn::Cpu};
constexpr int narrowest = 24;
constexpr int widest = 4000;

QString keyOf(int section, const char* property)
{
    return QStringLiteral("picker/%1.%2").arg(descriptions.at(section).name, property);
}

} // namespace

ProcessColumns::ProcessColumns(QTreeView& view)
    : QObject(&view), view_(view), menu_(new QMenu(tr("Process Col&umns"), &view))
{
    for (const ProcessColumn column :
         {ProcessColumn::Name, ProcessColumn::Pid, ProcessColumn::Cpu, ProcessColumn::Memory}) {
        columns_.at(static_cast<int>(column)).offered = true;
    }
    restore();
    buildMenu();

    QHeaderView* header = view.header();
    header->setStretchLastSection(false);
    header->setSectionsMovable(false);
    header->setMinimumSectionSize(narrowest);
    header->setContextMenuPolicy(Qt::CustomContextMenu);
    header->viewport()->installEventFilter(this);
    connect(header, &QWidget::customContextMenuRequested, this,
            [this, header](const QPoint& position) { menu_->popup(header->mapToGlobal(position)); });
    connect(header, &QHeaderView::sectionResized, this, [this](int section, int /*before*/, int width) {
        if (dragging_) {
            columns_.at(section).width = width;
        }
    });
}

QString ProcessColumns::nameOf(ProcessColumn column)
{
    return descriptions.at(static_cast<int>(column)).name;
}

std::optional<ProcessColumn> ProcessColumns::named(const QString& name)
{
    for (int section = 0; section < processColumnCount; ++section) {
        if (name == descriptions.at(section).name) {
            return static_cast<ProcessColumn>(section);
        }
    }
    return std::nullopt;
}

void ProcessColumns::buildMenu()
{
    menu_->setObjectName("processColumns");
    for (int section = 1; section < processColumnCount; ++section) {
        Column& column = columns_.at(section);
        column.action = menu_->addAction(ProcessCells::heading(static_cast<ProcessColumn>(section)));
        column.action->setObjectName(QStringLiteral("column.") + descriptions.at(section).name);
        column.action->setCheckable(true);
        connect(column.action, &QAction::triggered, this, [this, &column](bool shown) {
            column.chosen = shown;
            store();
            refit();
        });
    }
    menu_->addSeparator();
    QAction* reset = menu_->addAction(tr("&Reset Columns"), this, [this] {
        for (Column& column : columns_) {
            column.chosen.reset();
            column.width.reset();
        }
        store();
        refit();
    });
    reset->setObjectName("resetColumns");
}

void ProcessColumns::restore()
{
    const Configuration settings;
    for (int section = 0; section < processColumnCount; ++section) {
        const QString shown = settings.value(keyOf(section, "shown")).toString();
        if (section > 0 && (shown == u"true" || shown == u"false")) {
            columns_.at(section).chosen = shown == u"true";
        }
        if (const int width = settings.value(keyOf(section, "width")).toInt(); width >= narrowest && width <= widest) {
            columns_.at(section).width = width;
        }
    }
}

void ProcessColumns::store() const
{
    Configuration settings;
    const auto put = [&settings](const QString& key, const auto& value) {
        value ? settings.setValue(key, *value) : settings.remove(key);
    };
    for (int section = 0; section < processColumnCount; ++section) {
        put(keyOf(section, "shown"), columns_.at(section).chosen);
        put(keyOf(section, "width"), columns_.at(section).width);
    }
}

void ProcessColumns::offer(ProcessColumn column, bool offered)
{
    if (std::exchange(columns_.at(static_cast<int>(column)).offered, offered) != offered) {
        refit();
    }
}

void ProcessColumns::refit()
{
    fit();
    view_.updateGeometry();
}

int ProcessColumns::widthOf(int section) const
{
    const QFontMetrics metrics = view_.fontMetrics();
    const int usual = section == 0 ? 24 * metrics.averageCharWidth()
                                   : metrics.horizontalAdvance(descriptions.at(section).widest) + 10;
    return columns_.at(section).width.value_or(usual);
}

int ProcessColumns::wantedWidth() const
{
    int width = 10 * view_.fontMetrics().averageCharWidth(); // For deep branches and the scroll bar.
    for (int section = 0; section < processColumnCount; ++section) {
        width += columns_.at(section).wanted() ? widthOf(section) : 0;
    }
    return width;
}

void ProcessColumns::fit()
{
    if (fitting_ || dragging_) {
        return;
    }
    const QScopedValueRollback guard(fitting_, true);
    std::array<int, processColumnCount> widths{};
    // Columns must not come and go with the scroll bar.
    int spare = view_.width() - view_.verticalScrollBar()->sizeHint().width();
    for (int section = 0; section < processColumnCount; ++section) {
        widths.at(section) = columns_.at(section).wanted() ? widthOf(section) : 0;
        spare -= widths.at(section);
    }
    // In a narrow pane the names matter more than the figures.
    for (const ProcessColumn column : firstToGo) {
        const int section = static_cast<int>(column);
        const bool touched = columns_.at(section).chosen || columns_.at(section).width;
        if (spare < 0 && !touched && section != view_.header()->sortIndicatorSection()) {
            spare += std::exchange(widths.at(section), 0);
        }
    }
    widths.front() += std::max(view_.viewport()->width() - std::reduce(widths.begin(), widths.end()), 0);
    for (int section = 0; section < processColumnCount; ++section) {
        view_.setColumnHidden(section, widths.at(section) == 0);
        if (widths.at(section) > 0) {
            view_.setColumnWidth(section, widths.at(section));
        }
        if (QAction* action = columns_.at(section).action) {
            action->setChecked(widths.at(section) > 0);
        }
    }
}

bool ProcessColumns::eventFilter(QObject* /*watched*/, QEvent* event)
{
    // The other columns keep still during a drag, or the edge would not follow the pointer.
    if (event->type() == QEvent::MouseButtonPress) {
        dragging_ = static_cast<QMouseEvent*>(event)->button() == Qt::LeftButton;
    } else if (event->type() == QEvent::MouseButtonRelease && std::exchange(dragging_, false)) {
        store();
        QMetaObject::invokeMethod(this, &ProcessColumns::refit, Qt::QueuedConnection);
    }
    return false;
}

} // namespace loadline::ui
