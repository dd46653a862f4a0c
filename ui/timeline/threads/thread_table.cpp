#include "ui/timeline/threads/thread_table.h"

#include "ui/models/threads/thread_model.h"
#include "ui/session/time_axis.h"
#include "ui/theme/theme.h"
#include "ui/timeline/threads/heat_painting.h"
#include "ui/timeline/threads/thread_delegate.h"
#include "ui/timeline/tracks/track_header.h"
#include "ui/widgets/flat_header.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/switch_model.h"

#include <QApplication>
#include <QKeyEvent>
#include <QLabel>
#include <QMenu>
#include <QPainter>
#include <QToolTip>

namespace loadline::ui {

ThreadTable::ThreadTable(ThreadModel& model, TimeAxis& axis, ProcessColors& colors, QWidget* parent)
    : QTableView(parent), axis_(axis), model_(&model), placeholder_(plainLabel())
{
    setAccessibleName(tr("Threads"));
    setFont(smallFont());
    const auto insetsOf = [this](int column) {
        return FlatHeader::Insets{columnViewportPosition(column) == 0 ? TrackHeader::indent : 0,
                                  ThreadDelegate::padding * (column >= ThreadModel::WaitColumn ? 2 : 1)};
    };
    setHorizontalHeader(new FlatHeader(insetsOf, this));
    setThreads(model, colors);
    setAutoScroll(false); // It would chase the current row whenever that is sorted elsewhere.
    setFrameShape(QFrame::NoFrame);
    setShowGrid(false);
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    verticalHeader()->hide();
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(1);
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);

    QHeaderView* headings = horizontalHeader();
    headings->setFont(font());
    headings->setSectionResizeMode(QHeaderView::Fixed);
    headings->setMinimumSectionSize(1);
    headings->setStretchLastSection(true);
    headings->setSectionsClickable(true);
    headings->setSortIndicator(ThreadModel::TimeColumn, Qt::DescendingOrder);
    setSortingEnabled(true);

    key_ = new HeatKey(headings);
    placeholder_->setParent(this);
    placeholder_->setObjectName("threadPlaceholder");
    placeholder_->setAlignment(Qt::AlignCenter);
    placeholder_->hide();

    stillness_.setSingleShot(true);
    stillness_.setInterval(std::chrono::seconds(10));
    connect(&stillness_, &QTimer::timeout, this, [this] { model_->setHeld(false); });

    axis.followPointerOver(viewport());
    viewport()->installEventFilter(this); // Last, so that it also sees the moves that a drag keeps to itself.
    connect(&axis, &TimeAxis::changed, this, [this, &axis] { fitColumns(axis.left()); });
}

void ThreadTable::setThreads(ThreadModel& model, ProcessColors& colors)
{
    std::exchange(model_, &model)->setHeld(false);
    switchModel(*this, model);
    const std::unique_ptr<ThreadDelegate> oldDelegate(delegate_);
    delegate_ = new ThreadDelegate(model, axis_, colors, *viewport());
    setItemDelegate(delegate_);
    fitColumns(std::exchange(gutter_, 0));
    if (isSortingEnabled()) {
        model.sort(horizontalHeader()->sortIndicatorSection(), horizontalHeader()->sortIndicatorOrder());
    }
}

int ThreadTable::heightFor(int rows) const
{
    return horizontalHeader()->sizeHint().height() + rows * verticalHeader()->defaultSectionSize();
}

void ThreadTable::paintRows(QPainter& painter, int rows)
{
    horizontalHeader()->render(&painter, {}, {}, DrawChildren);
    QStyleOptionViewItem option;
    initViewItemOption(&option);
    option.widget = nullptr;
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < ThreadModel::ColumnCount; ++column) {
            if (!isColumnHidden(column)) {
                option.rect = {columnViewportPosition(column), heightFor(row), columnWidth(column), rowHeight(row)};
                itemDelegate()->paint(&painter, option, model()->index(row, column));
            }
        }
    }
}

void ThreadTable::setPlaceholder(const QString& text)
{
    placeholder_->setText(text);
    placeholder_->setVisible(!text.isEmpty());
}

bool ThreadTable::eventFilter(QObject* watched, QEvent* event)
{
    const QEvent::Type type = watched == viewport() ? event->type() : QEvent::None;
    if (type == QEvent::MouseMove || type == QEvent::Wheel || type == QEvent::MouseButtonPress) {
        model_->setHeld(true);
        stillness_.start();
        hover(rowAt(static_cast<QSinglePointEvent*>(event)->position().toPoint().y()));
    } else if (type == QEvent::Leave) {
        hover(-1);
        if (QApplication::activePopupWidget() == nullptr) {
            model_->setHeld(false);
        }
    }
    return QTableView::eventFilter(watched, event);
}

void ThreadTable::hover(int row)
{
    if (std::exchange(hoveredRow_, row) != row) {
        delegate_->setHoveredRow(row);
        viewport()->update(ThreadDelegate::pinRect({0, 0, columnWidth(0), verticalHeader()->defaultSectionSize()}).x(),
                           0, verticalHeader()->defaultSectionSize(), height());
    }
}

bool ThreadTable::isOnPin(QPoint point) const
{
    const QModelIndex index = indexAt(point);
    return index.column() == ThreadModel::NameColumn && model_->rowAt(index.row())->thread &&
           ThreadDelegate::pinRect(visualRect(index)).contains(point);
}

void ThreadTable::mousePressEvent(QMouseEvent* event)
{
    QTableView::mousePressEvent(event);
    const QPoint point = event->position().toPoint();
    const QModelIndex index = indexAt(point);
    if (event->button() != Qt::LeftButton || index.column() != ThreadModel::NameColumn) {
        return;
    }
    const ThreadMapRow::Ptr row = model_->rowAt(index.row());
    if (isOnPin(point)) {
        model_->togglePin(row->thread->id);
    } else if (!row->children.empty()) {
        model_->setOpen(index.row(), !row->open);
    }
}

/// Its first click has done the work, and a second would undo it.
void ThreadTable::mouseDoubleClickEvent(QMouseEvent* event)
{
    event->accept();
}

void ThreadTable::keyPressEvent(QKeyEvent* event)
{
    const bool plain = (event->modifiers() & ~Qt::KeypadModifier) == Qt::NoModifier;
    if (!plain || !currentIndex().isValid() || !pressOnRow(event->key(), currentIndex().row())) {
        if (event->key() < Qt::Key_Home || event->key() > Qt::Key_PageDown) {
            event->ignore(); // The timeline's keys work from here too.
            return;
        }
        QTableView::keyPressEvent(event);
    }
    scrollTo(currentIndex().siblingAtColumn(ThreadModel::NameColumn));
}

bool ThreadTable::pressOnRow(int key, int number)
{
    const ThreadMapRow::Ptr row = model_->rowAt(number);
    switch (key) {
    case Qt::Key_Left:
        if (row->open) {
            model_->setOpen(number, false);
            return true;
        }
        while (row->depth > 0 && model_->rowAt(number)->depth >= row->depth) {
            --number;
        }
        selectRow(number);
        return true;
    case Qt::Key_Right:
    case Qt::Key_Return:
    case Qt::Key_Enter:
    case Qt::Key_Space:
        if (!row->children.empty()) {
            model_->setOpen(number, key == Qt::Key_Right || !row->open);
        }
        return true;
    case Qt::Key_Home:
    case Qt::Key_End:
        selectRow(key == Qt::Key_Home ? 0 : model_->rowCount() - 1);
        return true;
    case Qt::Key_P:
        if (row->thread) {
            model_->togglePin(row->thread->id);
        }
        return true;
    case Qt::Key_I:
        showDetails();
        return true;
    default:
        return false;
    }
}

void ThreadTable::showDetails()
{
    const QModelIndex index = currentIndex().siblingAtColumn(ThreadModel::NameColumn);
    QToolTip::showText(viewport()->mapToGlobal(visualRect(index).center()), index.data(Qt::ToolTipRole).toString(),
                       this);
}

void ThreadTable::contextMenuEvent(QContextMenuEvent* event)
{
    const bool byMouse = event->reason() == QContextMenuEvent::Mouse;
    const QModelIndex index = (byMouse ? indexAt(event->pos()) : currentIndex()).siblingAtColumn(0);
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (index.isValid()) {
        selectRow(index.row());
        if (const IndexedTask::Ptr task = model_->rowAt(index.row())->thread) {
            menu->addAction(model_->pins().contains(task->id) ? tr("Un&pin\tP") : tr("&Pin as a Line Chart\tP"), this,
                            [this, id = task->id] { model_->togglePin(id); });
        }
        menu->addAction(tr("&Details\tI"), this, &ThreadTable::showDetails);
    }
    menu->addAction(tr("&Unpin All"), model_, &ThreadModel::clearPins)->setEnabled(!model_->pins().empty());
    menu->addSeparator();
    QMenu* sorting = menu->addMenu(tr("&Sort By"));
    for (int column = 0; column < ThreadModel::ActivityColumn; ++column) {
        const auto heading = [&](int role) { return model_->headerData(column, Qt::Horizontal, role); };
        const bool sorted = column == horizontalHeader()->sortIndicatorSection();
        const bool descending = sorted ? horizontalHeader()->sortIndicatorOrder() == Qt::AscendingOrder
                                       : heading(Qt::InitialSortOrderRole).toInt() == Qt::DescendingOrder;
        QAction* action = sorting->addAction(heading(Qt::DisplayRole).toString(), this, [this, column, descending] {
            sortByColumn(column, descending ? Qt::DescendingOrder : Qt::AscendingOrder);
        });
        action->setCheckable(true);
        action->setChecked(sorted);
    }
    menu->addAction(tr("&Open All Processes"), this, [this] { model_->setAllOpen(true); });
    menu->addAction(tr("&Close All Processes"), this, [this] { model_->setAllOpen(false); });
    menu->addActions(actions());
    menu->popup(byMouse ? event->globalPos() : viewport()->mapToGlobal(visualRect(index).center()));
}

bool ThreadTable::viewportEvent(QEvent* event)
{
    if (event->type() == QEvent::ToolTip && isOnPin(static_cast<QHelpEvent*>(event)->pos())) {
        QToolTip::showText(static_cast<QHelpEvent*>(event)->globalPos(), tr("Pin as a line chart, or unpin (P)"), this);
        return true;
    }
    return QTableView::viewportEvent(event);
}

void ThreadTable::updateGeometries()
{
    QTableView::updateGeometries();
    placeholder_->setGeometry(viewport()->geometry());
    if (key_ != nullptr) {
        const QString heading =
            model_->headerData(ThreadModel::ActivityColumn, Qt::Horizontal, Qt::DisplayRole).toString();
        const int left = gutter_ + fontMetrics().horizontalAdvance(heading + QStringLiteral("000"));
        // Level with the headings, which leave room above for the sort mark.
        key_->setGeometry(horizontalHeader()->rect().adjusted(left, 6, 0, -3));
    }
}

/// The base class would repaint the heat too when only figures have changed.
void ThreadTable::dataChanged(const QModelIndex& first, const QModelIndex& last, const QList<int>& /*roles*/)
{
    const int left = columnViewportPosition(first.column());
    viewport()->update(left, 0, columnViewportPosition(last.column()) + columnWidth(last.column()) - left, height());
}

/// A narrow gutter drops the id, which the tooltip still gives, and then the CPU time.
void ThreadTable::fitColumns(int gutter)
{
    if (std::exchange(gutter_, gutter) == gutter) {
        return;
    }
    const int digit = fontMetrics().horizontalAdvance(u'0');
    const int idWidth = 7 * digit + ThreadDelegate::padding + 1;
    const int shareWidth = 7 * digit - 2;
    const int waitWidth = shareWidth + ThreadDelegate::padding;
    const int timeWidth = 8 * digit + 3 * ThreadDelegate::padding;
    const bool withTime = gutter - shareWidth - waitWidth - timeWidth - TrackHeader::indent >= 12 * digit;
    const int names = gutter - shareWidth - waitWidth - (withTime ? timeWidth : 0);
    const bool withId = withTime && names - idWidth - TrackHeader::indent >= 13 * digit;

    delegate_->setNameAndIdWidth(names);
    setColumnHidden(ThreadModel::IdColumn, !withId);
    setColumnHidden(ThreadModel::TimeColumn, !withTime);
    setColumnWidth(ThreadModel::NameColumn, names - (withId ? idWidth : 0));
    setColumnWidth(ThreadModel::IdColumn, idWidth);
    setColumnWidth(ThreadModel::CpuColumn, shareWidth);
    setColumnWidth(ThreadModel::WaitColumn, waitWidth);
    setColumnWidth(ThreadModel::TimeColumn, timeWidth);
    updateGeometries();
}

} // namespace loadline::ui
