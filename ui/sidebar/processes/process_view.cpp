#include "ui/sidebar/processes/process_view.h"

#include "ui/models/processes/process_model.h"
#include "ui/sidebar/processes/process_columns.h"
#include "ui/sidebar/processes/process_delegate.h"
#include "ui/theme/theme.h"
#include "ui/widgets/flat_header.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/switch_model.h"

#include <QAccessible>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>

namespace loadline::ui {
namespace {

/// A pointer that has lain still for this long is not aiming at a row, and the list moves again.
constexpr std::chrono::seconds pointerTimeout{10};
/// Past this many changed rows, painting all that are in view costs less than looking for each.
constexpr int maxSingleRows = 64;

int levelOf(const ProcessNode& node)
{
    return node.parent != nullptr ? levelOf(*node.parent) + 1 : 1;
}

} // namespace

ProcessView::ProcessView(ProcessModel& processes, ProcessColors& colors, QWidget* parent)
    : QTreeView(parent), processes_(&processes)
{
    setAccessibleName(tr("Processes"));
    const int padding = style()->pixelMetric(QStyle::PM_FocusFrameHMargin, nullptr, this) + 1; // As in the cells.
    setHeader(new FlatHeader(
        [padding](int section) { return FlatHeader::Insets{section == 0 ? 10 : padding, padding}; }, this));
    setProcesses(processes, colors);
    setFont(smallFont());
    setFrameShape(QFrame::NoFrame);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    setExpandsOnDoubleClick(false);
    setMouseTracking(true);
    setHorizontalScrollMode(ScrollPerPixel);
    applyTheme();
    sortByColumn(static_cast<int>(processes.listing().sortColumn), processes.listing().sortOrder);
    setSortingEnabled(true);
    header()->setFont(font());
    columns_ = new ProcessColumns(*this);

    pointerRest_.setSingleShot(true);
    connect(&pointerRest_, &QTimer::timeout, this, [this] { processes_->setHeld(false); });
    connect(this, &ProcessView::updated, this, &ProcessView::openBranches);
    connect(this, &QTreeView::expanded, this, &ProcessView::rememberBranch);
    connect(this, &QTreeView::collapsed, this, &ProcessView::rememberBranch);
    connect(this, &QTreeView::doubleClicked, this, &ProcessView::toggle);
}

void ProcessView::setProcesses(ProcessModel& processes, ProcessColors& colors)
{
    ProcessModel* before = std::exchange(processes_, &processes);
    disconnect(before, &ProcessModel::updated, this, nullptr);
    disconnect(before, &ProcessModel::instantChanged, this, nullptr);
    before->setHeld(false);
    closedWhileFiltering_.clear();
    const std::unique_ptr<QAbstractItemDelegate> oldDelegate(itemDelegate());
    switchModel(*this, processes);
    setItemDelegate(new ProcessDelegate(colors, this));
    connect(&processes, &ProcessModel::updated, this, &ProcessView::updated);
    connect(&processes, &ProcessModel::instantChanged, this, &ProcessView::instantChanged);
    emit updated();
}

void ProcessView::applyTheme()
{
    // A pale selection, on which the processes' colours can still be told.
    const Theme theme = Theme::current();
    setColor(*this, QPalette::Highlight,
             blend(theme.background, QGuiApplication::palette().color(QPalette::Highlight), 0.3));
    setColor(*this, QPalette::HighlightedText, theme.text);
}

void ProcessView::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange) {
        applyTheme();
    }
    QTreeView::changeEvent(event);
}

void ProcessView::contextMenuEvent(QContextMenuEvent* event)
{
    if (event->reason() != QContextMenuEvent::Keyboard) {
        emit menuRequested(indexAt(event->pos()), event->globalPos());
        return;
    }
    const QModelIndex row = currentIndex().siblingAtColumn(0);
    scrollTo(row);
    emit menuRequested(row, viewport()->mapToGlobal(visualRect(row).bottomLeft()));
}

void ProcessView::dataChanged(const QModelIndex& first, const QModelIndex& last, const QList<int>& roles)
{
    // Qt would work out where each of thousands of rows lies. Only a screen reader needs to be told of them.
    if (QAccessible::isActive()) {
        QTreeView::dataChanged(first, last, roles);
    } else if (first.row() == last.row() && rowsToPaint_ < maxSingleRows) {
        ++rowsToPaint_;
        const QRect cell = visualRect(first);
        viewport()->update(0, cell.y(), viewport()->width(), cell.height());
    } else {
        viewport()->update();
    }
}

QSize ProcessView::sizeHint() const
{
    return {columns_->wantedWidth(), QTreeView::sizeHint().height()};
}

void ProcessView::updateGeometries()
{
    if (columns_ != nullptr) {
        columns_->fit();
    }
    QTreeView::updateGeometries();
    fitIndentation();
}

/// A job under a desktop, a terminal and a launcher lies so deep that full steps would leave no room for its name.
void ProcessView::fitIndentation()
{
    constexpr int narrowestStep = 5;
    const int room = columnWidth(static_cast<int>(ProcessColumn::Name)) - 20 * fontMetrics().averageCharWidth();
    setIndentation(std::max(std::min(room / levels_, fontMetrics().height()), narrowestStep));
}

void ProcessView::setPlaceholder(const QString& text)
{
    if (std::exchange(placeholder_, text) != text) {
        viewport()->update();
    }
}

void ProcessView::enterAtFirstMatch()
{
    QModelIndex index = processes_->index(0, 0);
    while (index.isValid() && !ProcessModel::nodeAt(index).matches) {
        index = indexBelow(index);
    }
    setCurrentIndex(index);
    setFocus();
}

void ProcessView::toggle(const QModelIndex& index)
{
    if (index.isValid()) {
        const Qt::CheckState state = ProcessModel::nodeAt(index).watched() ? Qt::Unchecked : Qt::Checked;
        processes_->setData(index.siblingAtColumn(0), state, Qt::CheckStateRole);
    }
}

std::unordered_set<TaskId>& ProcessView::closedBranches()
{
    return filter_.isEmpty() ? processes_->closedBranches() : closedWhileFiltering_;
}

void ProcessView::openBranches()
{
    const QScopedValueRollback guard(openingBranches_, true);
    if (filter_ != processes_->listing().filter) {
        filter_ = processes_->listing().filter;
        closedWhileFiltering_.clear();
        levels_ = 1;
    }
    for (const QModelIndex& branch : processes_->branches()) {
        const bool open = !closedBranches().contains(ProcessModel::nodeAt(branch).row.id);
        if (isExpanded(branch) != open) {
            setExpanded(branch, open);
        }
        levels_ = std::max(levels_, levelOf(ProcessModel::nodeAt(branch)) + 1);
    }
    fitIndentation();
}

void ProcessView::rememberBranch(const QModelIndex& index)
{
    if (openingBranches_) {
        return;
    }
    const TaskId process = ProcessModel::nodeAt(index).row.id;
    if (isExpanded(index)) {
        closedBranches().erase(process);
    } else {
        closedBranches().insert(process);
    }
}

bool ProcessView::viewportEvent(QEvent* event)
{
    switch (event->type()) {
    case QEvent::MouseMove:
    case QEvent::MouseButtonPress:
    case QEvent::Wheel:
        processes_->setHeld(true);
        pointerRest_.start(pointerTimeout);
        break;
    case QEvent::Leave:
        pointerRest_.stop();
        processes_->setHeld(false);
        break;
    default:
        break;
    }
    return QTreeView::viewportEvent(event);
}

void ProcessView::keyPressEvent(QKeyEvent* event)
{
    // Qt would toggle only with the first column current.
    if (event->key() == Qt::Key_Space || event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        toggle(currentIndex());
    } else {
        QTreeView::keyPressEvent(event);
    }
}

void ProcessView::paintEvent(QPaintEvent* event)
{
    rowsToPaint_ = 0;
    QTreeView::paintEvent(event);
    if (processes_->rowCount() == 0) {
        QPainter painter(viewport());
        painter.setPen(Theme::current().dimText);
        const int inset = 2 * fontMetrics().height();
        painter.drawText(viewport()->rect().adjusted(inset, inset, -inset, 0),
                         Qt::AlignHCenter | Qt::AlignTop | Qt::TextWordWrap, placeholder_);
    }
}

void ProcessView::rowsAboutToBeRemoved(const QModelIndex& parent, int first, int last)
{
    // Qt would select a neighbour and scroll to it, and the model removes rows at the far end of the list.
    const QModelIndex current = currentIndex();
    if (current.parent() == parent && current.row() >= first && current.row() <= last) {
        selectionModel()->clear();
    }
    QTreeView::rowsAboutToBeRemoved(parent, first, last);
}

} // namespace loadline::ui
