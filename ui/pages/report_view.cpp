#include "ui/pages/report_view.h"

#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/theme/theme.h"

#include <QAbstractItemDelegate>
#include <QHeaderView>
#include <QPainter>
#include <QScrollBar>

namespace loadline::ui {
namespace {

constexpr int leftAligned = Qt::AlignLeft | Qt::AlignVCenter;
constexpr int rightAligned = Qt::AlignRight | Qt::AlignVCenter;

/// The view paints whole rows, so all that is left for a delegate is their height.
class RowHeights final : public QAbstractItemDelegate {
public:
    explicit RowHeights(ReportView* view) : QAbstractItemDelegate(view), view_(view) {}

    void paint(QPainter* /*painter*/, const QStyleOptionViewItem& /*option*/,
               const QModelIndex& /*index*/) const override
    {
    }
    QSize sizeHint(const QStyleOptionViewItem& /*option*/, const QModelIndex& index) const override
    {
        return {0, view_->heightOf(index)};
    }

private:
    const ReportView* view_;
};

/// Draws at the left of `room`, and takes away what that used.
void drawElided(QPainter& painter, QRect& room, const QString& text, const QColor& color)
{
    const QFontMetrics metrics = painter.fontMetrics();
    const QString shown = metrics.elidedText(text, Qt::ElideRight, std::max(room.width(), 0));
    painter.setPen(color);
    painter.drawText(room, leftAligned, shown);
    room.setLeft(room.left() + metrics.horizontalAdvance(shown + u' '));
}

/// A figure is never cut short: one that is too wide for its cell is drawn narrower.
void drawFigure(QPainter& painter, const QRect& cell, const QString& text)
{
    const int width = painter.fontMetrics().horizontalAdvance(text) + 1;
    painter.save();
    painter.translate(cell.right() + 1, cell.top());
    painter.scale(std::min(1.0, static_cast<double>(cell.width()) / width), 1);
    painter.drawText(QRect(-width, 0, width, cell.height()), rightAligned, text);
    painter.restore();
}

} // namespace

ReportView::ReportView(const Session& session, QWidget* parent)
    : QTreeView(parent), session_(session), model_(new ReportModel(this))
{
    setModel(model_);
    setItemDelegate(new RowHeights(this));
    setFont(smallFont());
    setFrameShape(QFrame::NoFrame);
    setHeaderHidden(true);
    setIndentation(0);
    setExpandsOnDoubleClick(false);
    setAllColumnsShowFocus(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // A stretched last column keeps its default width, and a click on what juts out would scroll the rows sideways.
    header()->setStretchLastSection(false);
    header()->setMinimumSectionSize(1);
    header()->setSectionResizeMode(QHeaderView::Stretch);

    const auto remember = [this](const QModelIndex& index) {
        if (remembering_ && model_->rowAt(index) == nullptr) {
            opened_[model_->sectionAt(index).title] = isExpanded(index);
        }
    };
    connect(this, &QTreeView::expanded, this, remember);
    connect(this, &QTreeView::collapsed, this, remember);
    connect(this, &QTreeView::pressed, this, [this](const QModelIndex& index) {
        const QModelIndex first = index.siblingAtColumn(0);
        setExpanded(first, !isExpanded(first));
    });
}

void ReportView::present(ReportPtr report, bool allOpen)
{
    const int scrolled = verticalScrollBar()->value();
    const int currentRow = currentIndex().row();
    const int currentSection = currentIndex().parent().row();
    remembering_ = false;
    model_->setReport(std::move(report));
    for (int number = 0; number < model_->rowCount(); ++number) {
        const QModelIndex index = model_->index(number, 0);
        const Report::Section& section = model_->sectionAt(index);
        const auto chosen = opened_.find(section.title);
        setExpanded(index, allOpen || (chosen != opened_.end() ? chosen->second : section.startsOpen));
    }
    // Making a row current would open its section.
    if (const QModelIndex parent = model_->index(currentSection, 0); !parent.isValid() || isExpanded(parent)) {
        setCurrentIndex(model_->index(currentRow, 0, parent));
    }
    remembering_ = !allOpen;
    doItemsLayout();
    verticalScrollBar()->setValue(scrolled);
}

int ReportView::unit() const
{
    return fontMetrics().horizontalAdvance(u'0');
}

int ReportView::idealFigureWidth() const
{
    return fontMetrics().horizontalAdvance(QStringLiteral("88.8 MiB")) + unit() * 3 / 2;
}

ReportView::Wrap ReportView::wrapOf(const QModelIndex& index) const
{
    const Report::Row* row = model_->rowAt(index);
    const Report::Section& section = model_->sectionAt(index);
    if (row == nullptr && !isExpanded(index.siblingAtColumn(0))) {
        return Wrap::None;
    }
    const auto figures = static_cast<int>((row != nullptr ? row->figures : section.headings).size());
    const QFontMetrics metrics = fontMetrics();
    const int name = row != nullptr ? metrics.horizontalAdvance(row->label())
                                    : metrics.horizontalAdvance(section.title) * 6 / 5; // It is bold.
    // The view's width, so that a scroll bar that comes or goes changes no heights.
    const int room = width() - verticalScrollBar()->sizeHint().width() - 4 * unit() - figures * idealFigureWidth();
    if (figures > 1 && room < std::min(name, 24 * unit())) {
        return Wrap::Figures;
    }
    const bool crowded =
        row != nullptr && !row->coverage.isEmpty() && room < name + unit() + metrics.horizontalAdvance(row->coverage);
    return crowded ? Wrap::Coverage : Wrap::None;
}

int ReportView::heightOf(const QModelIndex& index) const
{
    const int line = fontMetrics().height();
    return line * (wrapOf(index) == Wrap::None ? 1 : 2) + (model_->rowAt(index) != nullptr ? line / 4 : line * 2 / 3);
}

QSize ReportView::sizeHint() const
{
    return {56 * unit(), QTreeView::sizeHint().height()};
}

QSize ReportView::minimumSizeHint() const
{
    return {36 * unit(), 4 * fontMetrics().height()};
}

void ReportView::resizeEvent(QResizeEvent* event)
{
    QTreeView::resizeEvent(event);
    scheduleDelayedItemsLayout();
}

void ReportView::drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const
{
    const Theme theme = Theme::current();
    const Report::Row* row = model_->rowAt(index);
    const QRect whole(0, option.rect.top(), viewport()->width(), option.rect.height());
    painter->save();
    painter->setFont(font());
    if (hasFocus() && currentIndex().siblingAtColumn(0) == index) {
        painter->fillRect(whole, blend(theme.background, palette().color(QPalette::Highlight), 0.25));
    }
    const int line = fontMetrics().height();
    const Wrap wrap = wrapOf(index);
    const int padding = (whole.height() - line * (wrap == Wrap::None ? 1 : 2)) / 2;
    QRect room(3 * unit(), whole.top() + padding, whole.width() - 4 * unit(), line);
    QRect cell(room.right() + 1, room.top() + (wrap == Wrap::Figures ? line : 0), 0, line);
    const int figureWidth = std::min(idealFigureWidth(), room.width() / Report::maxFigures);

    const QStringList none;
    const QStringList& headings = isExpanded(index) ? model_->sectionAt(index).headings : none;
    const QStringList& figures = row != nullptr ? row->figures : headings;
    painter->setPen(row == nullptr                           ? theme.dimText
                    : row->hasGap && row->coverage.isEmpty() ? theme.warning
                                                             : theme.text);
    for (auto figure = figures.rbegin(); figure != figures.rend(); ++figure) {
        const int width =
            std::max(figureWidth, figures.size() == 1 ? fontMetrics().horizontalAdvance(*figure) + unit() : 0);
        cell = QRect(cell.left() - width, cell.top(), width, line);
        drawFigure(*painter, cell.adjusted(unit() / 2, 0, 0, 0), *figure);
    }
    if (wrap != Wrap::Figures) {
        room.setRight(cell.left() - 1);
    }
    if (row != nullptr) {
        drawName(*painter, room, *row, wrap);
    } else {
        painter->fillRect(0, whole.top(), whole.width(), 1, theme.rule);
        drawTitle(*painter, room, index);
    }
    painter->restore();
}

void ReportView::drawTitle(QPainter& painter, QRect room, const QModelIndex& index) const
{
    const Theme theme = Theme::current();
    const Report::Section& section = model_->sectionAt(index);
    const bool open = isExpanded(index);
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(theme.dimText, 1.3));
    painter.translate(room.left() - unit() * 1.3, room.center().y() + 1);
    painter.rotate(open ? 0 : -90);
    const double arm = unit() / 2.0;
    painter.drawPolyline(QPolygonF{{QPointF(-arm, -arm / 2), QPointF(0, arm / 2), QPointF(arm, -arm / 2)}});
    painter.restore();

    QFont bold = font();
    bold.setBold(true);
    painter.setFont(bold);
    drawElided(painter, room, section.title, theme.text);
    if (!open) {
        painter.setFont(font());
        painter.setPen(theme.dimText);
        painter.drawText(room, rightAligned, QString::number(section.rows.size()));
    }
}

void ReportView::drawName(QPainter& painter, QRect room, const Report::Row& row, Wrap wrap) const
{
    const Theme theme = Theme::current();
    if (const auto color = session_.current().colors().formerColor(row.process)) {
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(*color);
        painter.drawEllipse(QPointF(room.left() - unit() * 1.3, room.center().y() + 1), unit() / 2.0, unit() / 2.0);
    }
    painter.setPen(row.hasGap ? theme.warning : theme.dimText);
    if (wrap == Wrap::Coverage) {
        painter.drawText(room.translated(0, room.height()), leftAligned, row.coverage);
    } else if (!row.coverage.isEmpty()) {
        painter.drawText(room, rightAligned, row.coverage);
        room.setRight(room.right() - fontMetrics().horizontalAdvance(row.coverage) - unit() / 2);
    }
    drawElided(painter, room, row.name, theme.text);
    drawElided(painter, room, row.detail, theme.dimText);
}

} // namespace loadline::ui
