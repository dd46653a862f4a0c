#include "ui/timeline/tracks/track_header.h"

#include "ui/session/time_axis.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"

#include <QPaintEvent>
#include <QPainter>

#include <array>

namespace loadline::ui {
namespace {

constexpr int headerSpacing = 10;

/// Draws as much of `text` as fits at the left of `room`, and takes its width off `room`.
void paintNext(QPainter& painter, QRect& room, const QString& text)
{
    const QString shown = painter.fontMetrics().elidedText(text, Qt::ElideRight, room.width());
    painter.drawText(room, Qt::AlignVCenter, shown);
    room.setLeft(room.left() + painter.fontMetrics().horizontalAdvance(shown) + headerSpacing);
}

/// Where a GPU's name does not fit, its model says more than its vendor.
QString withoutVendor(QString name, const QFontMetrics& metrics, int width)
{
    for (const QString prefix : {"NVIDIA ", "GeForce ", "AMD ", "Intel "}) {
        if (name.startsWith(prefix) && metrics.horizontalAdvance(name) > width) {
            name.remove(0, prefix.size());
        }
    }
    return name;
}

} // namespace

void paintChevron(QPainter& painter, QPointF centre, bool open, const QColor& color)
{
    constexpr std::array<QPointF, 3> pointingDown{{{-3.5, -1.75}, {0, 1.75}, {3.5, -1.75}}};
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(color, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.translate(centre);
    painter.rotate(open ? 0 : -90);
    painter.drawPolyline(pointingDown.data(), pointingDown.size());
    painter.restore();
}

TrackHeader::TrackHeader(TimeAxis& axis, QWidget* parent) : QAbstractButton(parent), axis_(axis)
{
    setCheckable(true);
    setChecked(true);
    setFocusPolicy(Qt::TabFocus);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    axis.followPointerOver(this);
    connect(&axis, &TimeAxis::changed, this, qOverload<>(&QWidget::update));
}

void TrackHeader::setTitle(const QString& title, const QString& subtitle)
{
    setText(title);
    if (std::exchange(subtitle_, subtitle) != subtitle) {
        update();
    }
}

void TrackHeader::setTitleRight(std::optional<int> x)
{
    if (std::exchange(titleEnd_, x) != x) {
        update();
    }
}

void TrackHeader::setNote(const QString& note, bool warning)
{
    if (note != note_ || warning != warning_) {
        note_ = note;
        warning_ = warning;
        setToolTip(plainToolTip(note));
        setAccessibleDescription(note);
        update();
    }
}

void TrackHeader::setNoteBounds(std::optional<std::pair<int, int>> bounds)
{
    if (std::exchange(noteBounds_, bounds) != bounds) {
        update();
    }
}

void TrackHeader::setFigures(const QString& figures)
{
    if (std::exchange(figures_, figures) != figures) {
        update();
    }
}

QSize TrackHeader::sizeHint() const
{
    return {indent, fontMetrics().height() + 12};
}

void TrackHeader::paintEvent(QPaintEvent* event)
{
    const Theme theme = Theme::current();
    QPainter painter(this);
    painter.fillRect(0, 0, width(), 1, theme.rule);
    if (note_.isEmpty() && titleEnd_ && event->rect().left() >= *titleEnd_) {
        return; // The cursor's line is passing, and there is no text under it.
    }
    const bool keyboardFocus = hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange);
    if (keyboardFocus) {
        painter.fillRect(0, 1, axis_.left(), height() - 1, blend(theme.background, palette().highlight().color(), 0.2));
    }
    const int right = axis_.left() + axis_.scale().width;
    QRect room(indent, 2, titleEnd_.value_or(right) - indent, height() - 2);
    paintChevron(painter, QPointF(14, room.center().y() + 1), isChecked(), underMouse() ? theme.text : theme.dimText);

    painter.setFont(scaledFont(1, QFont::DemiBold));
    painter.setPen(theme.text);
    paintNext(painter, room, text());
    painter.setFont(smallFont());
    if (!figures_.isEmpty()) {
        painter.drawText(room, Qt::AlignVCenter | Qt::AlignRight,
                         painter.fontMetrics().elidedText(figures_, Qt::ElideRight, room.width()));
        // In steps, so that the subtitle's elision does not flicker.
        const int step = 4 * headerSpacing;
        room.setRight(room.right() -
                      (painter.fontMetrics().horizontalAdvance(figures_) + headerSpacing + step) / step * step);
    }
    painter.setPen(theme.dimText);
    paintNext(painter, room, withoutVendor(subtitle_, painter.fontMetrics(), room.width()));

    if (note_.isEmpty()) {
        return;
    }
    room.setLeft(std::max(room.left(), axis_.left() + headerSpacing));
    const int newestPart = titleEnd_ && isChecked() ? axis_.scale().width / 6 : 0; // Of an open plot, left in sight.
    room.setRight(right - newestPart - 1);
    if (noteBounds_) {
        room.setLeft(std::max(room.left(), noteBounds_->first + headerSpacing));
        room.setRight(std::min(room.right(), noteBounds_->second - headerSpacing));
    }
    if (room.width() < headerSpacing) {
        return;
    }
    const QString note = painter.fontMetrics().elidedText(note_, Qt::ElideRight, room.width());
    const auto alignment = static_cast<int>((Qt::AlignVCenter | (titleEnd_ ? Qt::AlignLeft : Qt::AlignRight)).toInt());
    QColor backing = theme.background;
    backing.setAlphaF(0.85F);
    painter.fillRect(painter.boundingRect(room, alignment, note).adjusted(-4, -1, 4, 1), backing);
    painter.setPen(warning_ ? theme.warning : theme.dimText);
    painter.drawText(room, alignment, note);
}

} // namespace loadline::ui
