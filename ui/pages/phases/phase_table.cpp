#include "ui/pages/phases/phase_table.h"

#include "ui/models/phase_model.h"
#include "ui/theme/theme.h"
#include "ui/widgets/flat_header.h"
#include "ui/widgets/follow_theme.h"

#include <QAbstractButton>
#include <QKeyEvent>
#include <QPainter>
#include <QSortFilterProxyModel>

namespace loadline::ui {
namespace {

constexpr int inset = 4;
constexpr int nameInset = 10;
/// Widths are taken from so many rows at each end.
constexpr int measuredRows = 30;

class Names final : public QHeaderView {
public:
    explicit Names(QWidget* parent) : QHeaderView(Qt::Vertical, parent)
    {
        setSectionsClickable(true);
        setHighlightSections(true);
        setSectionResizeMode(Fixed);
    }

protected:
    void paintSection(QPainter* painter, const QRect& cell, int section) const override
    {
        const Theme theme = Theme::current();
        const bool selected = selectionModel()->isRowSelected(section);
        painter->fillRect(cell, selected ? palette().color(QPalette::Highlight) : theme.background);
        painter->setFont(font());
        painter->setPen(selected ? palette().color(QPalette::HighlightedText) : theme.text);
        const QRect room = cell.adjusted(nameInset, 0, -inset, 0);
        const QString name = model()->headerData(section, Qt::Vertical).toString();
        painter->drawText(room, Qt::AlignVCenter, fontMetrics().elidedText(name, Qt::ElideMiddle, room.width()));
    }
};

/// The view shows its corner button again at every layout, so it is left unpainted instead.
class Unpainted final : public QObject {
public:
    using QObject::QObject;

    bool eventFilter(QObject* /*watched*/, QEvent* event) override { return event->type() == QEvent::Paint; }
};

} // namespace

PhaseTable::PhaseTable(PhaseModel& model) : sorted_(new QSortFilterProxyModel(this))
{
    setAccessibleName(tr("Phases"));
    setFont(smallFont());
    setHorizontalHeader(new FlatHeader([](int) { return FlatHeader::Insets{0, inset}; }, this));
    setVerticalHeader(new Names(this));
    for (QHeaderView* header : {horizontalHeader(), verticalHeader()}) {
        header->setFont(font());
        header->setMinimumSectionSize(1);
        followTheme(*header, QPalette::Window, &Theme::background);
    }
    verticalHeader()->setDefaultSectionSize(fontMetrics().height() * 3 / 2);
    sorted_->setSourceModel(&model);
    sorted_->setSortRole(PhaseModel::sortRole);
    setModel(sorted_);
    horizontalHeader()->setSectionsClickable(true);
    horizontalHeader()->setSortIndicator(-1, Qt::AscendingOrder);
    horizontalHeader()->setSortIndicatorClearable(true);
    setSortingEnabled(true);
    setFrameShape(QFrame::NoFrame);
    setShowGrid(false);
    setWordWrap(false);
    setCornerButtonEnabled(false);
    if (auto* corner = findChild<QAbstractButton*>(QString(), Qt::FindDirectChildrenOnly)) {
        corner->installEventFilter(new Unpainted(this));
    }
    setTabKeyNavigation(false);
    setSelectionBehavior(SelectRows);
    setSelectionMode(SingleSelection);
    setHorizontalScrollMode(ScrollPerPixel);

    connect(this, &QTableView::clicked, this, &PhaseTable::chosen);
    connect(verticalHeader(), &QHeaderView::sectionClicked, this, &PhaseTable::chosen);
    connect(sorted_, &QAbstractItemModel::modelReset, this, &PhaseTable::fitColumns);
    connect(sorted_, &QAbstractItemModel::dataChanged, this, &PhaseTable::fitColumns);
}

int PhaseTable::currentPhase() const
{
    return sorted_->mapToSource(currentIndex()).row();
}

void PhaseTable::fitColumns()
{
    const QFontMetrics metrics = fontMetrics();
    const int digit = metrics.horizontalAdvance(u'0');
    const int rows = sorted_->rowCount();
    const auto widest = [&](const auto& textAt) {
        int most = 0;
        for (int row = 0; row < std::min(rows, measuredRows); ++row) {
            most = std::max(
                {most, metrics.horizontalAdvance(textAt(row)), metrics.horizontalAdvance(textAt(rows - 1 - row))});
        }
        return most;
    };
    const int names = widest([this](int row) { return sorted_->headerData(row, Qt::Vertical).toString(); });
    verticalHeader()->setFixedWidth(std::min(names + nameInset + digit + inset, width() / 2));
    int headings = 0;
    for (int column = 0; column < sorted_->columnCount(); ++column) {
        const QString heading = sorted_->headerData(column, Qt::Horizontal).toString();
        const int least = std::max({8 * digit, metrics.horizontalAdvance(heading) * 2 / 5,
                                    widest([&](int row) { return sorted_->index(row, column).data().toString(); })});
        const QRect wrapped = metrics.boundingRect(QRect(0, 0, least, 0), Qt::TextWordWrap, heading);
        setColumnWidth(column, std::max(least, wrapped.width()) + digit + 2 * inset);
        headings = std::max(headings, wrapped.height());
    }
    horizontalHeader()->setFixedHeight(horizontalHeader()->sizeHint().height() +
                                       std::max(headings - metrics.height(), 0));
    updateGeometries();
}

QString PhaseTable::text() const
{
    QStringList lines(sorted_->rowCount() + 1);
    for (int column = -1; column < sorted_->columnCount(); ++column) {
        const bool names = column < 0;
        QStringList cells{names ? tr("Phase") : sorted_->headerData(column, Qt::Horizontal).toString()};
        qsizetype width = cells.front().size();
        for (int row = 0; row < sorted_->rowCount(); ++row) {
            cells << (names ? sorted_->headerData(row, Qt::Vertical) : sorted_->index(row, column).data()).toString();
            width = std::max(width, cells.back().size());
        }
        for (qsizetype line = 0; line < lines.size(); ++line) {
            lines[line] += names ? cells[line].leftJustified(width) : cells[line].rightJustified(width + 2);
        }
    }
    return lines.join(u'\n');
}

void PhaseTable::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        emit chosen();
    } else {
        QTableView::keyPressEvent(event);
    }
}

void PhaseTable::resizeEvent(QResizeEvent* event)
{
    QTableView::resizeEvent(event);
    QMetaObject::invokeMethod(this, &PhaseTable::fitColumns, Qt::QueuedConnection); // It resizes the viewport.
}

} // namespace loadline::ui
