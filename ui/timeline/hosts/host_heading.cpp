#include "ui/timeline/hosts/host_heading.h"

#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/chart/track_plot.h"
#include "ui/timeline/tracks/track_header.h"

#include <QContextMenuEvent>
#include <QPainter>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr int headingMargin = 4;
constexpr int headingSpacing = 10;
constexpr int accentWidth = 3;

QFont nameFont()
{
    return scaledFont(1.05, QFont::Bold);
}

/// Hosts of one cluster differ at the end of their first label, so the domain goes first, and then the middle.
QString shortened(const QString& name, const QFontMetrics& metrics, int width)
{
    const bool dropDomain = metrics.horizontalAdvance(name) > width && !name.isEmpty() && name.back().isLetter();
    return metrics.elidedText(dropDomain ? name.left(name.indexOf(u'.', name.indexOf(u'@') + 2)) : name,
                              Qt::ElideMiddle, width);
}

} // namespace

HostHeading::HostHeading(TimeAxis& axis, QWidget* parent) : QAbstractButton(parent), axis_(axis)
{
    setCheckable(true);
    setChecked(true);
    setFocusPolicy(Qt::TabFocus);
    setAttribute(Qt::WA_Hover);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    setName({});
    axis.followPointerOver(this);
    connect(&axis, &TimeAxis::cursorMoved, this, &HostHeading::readFigures);
    connect(&axis, &TimeAxis::changed, this, [this] {
        columns_.clear();
        readFigures();
        if (!isChecked() || figures_.isEmpty()) { // Or a host that has sent nothing would miss the axis's placing.
            update();
        }
    });
}

void HostHeading::setName(const QString& name)
{
    name_ = name;
    setAccessibleName(tr("Host %1").arg(name));
    update();
}

void HostHeading::setLink(const QString& text, const QString& detail, bool warning)
{
    const bool had = hasLink();
    link_ = text;
    warning_ = warning;
    const QString all = (text + u'\n' + detail).trimmed();
    setToolTip(all.isEmpty() ? all : plainToolTip(all));
    setAccessibleDescription(all);
    update();
    if (had != hasLink()) {
        updateGeometry();
        emit linkChanged();
    }
}

void HostHeading::setCurrent(bool current)
{
    current_ = current;
    update();
}

void HostHeading::setAlone(bool alone)
{
    alone_ = alone;
    setChecked(isChecked() || alone);
    update();
}

QSize HostHeading::sizeHint() const
{
    const int second = hasLink() ? QFontMetrics(smallFont()).height() : headingMargin;
    return {TrackHeader::indent, QFontMetrics(nameFont()).height() + second + 2 * headingMargin};
}

void HostHeading::readFigures()
{
    if (isHidden()) {
        return;
    }
    load_.findSeries(axis_.snapshot()->directory());
    if (const QString figures = load_.figures(*axis_.snapshot(), axis_.instant()); figures != figures_) {
        figures_ = figures;
        update(0, 0, axis_.left(), height());
    }
}

bool HostHeading::hitButton(const QPoint& position) const
{
    return rect().contains(position) && position.x() < TrackHeader::indent;
}

void HostHeading::nextCheckState()
{
    setChecked(alone_ || !isChecked());
}

void HostHeading::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton && !hitButton(event->position().toPoint())) {
        setFocus(Qt::MouseFocusReason);
        emit chosen();
    } else {
        QAbstractButton::mousePressEvent(event);
    }
}

void HostHeading::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton && !hitButton(event->position().toPoint())) {
        nextCheckState();
    } else {
        QAbstractButton::mouseDoubleClickEvent(event);
    }
}

void HostHeading::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        emit chosen();
    } else if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right) {
        event->ignore(); // They go on to the view and pan it.
    } else if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down) {
        focusNextPrevChild(event->key() == Qt::Key_Down);
    } else {
        QAbstractButton::keyPressEvent(event);
    }
}

void HostHeading::contextMenuEvent(QContextMenuEvent* event)
{
    const bool byKey = event->reason() == QContextMenuEvent::Keyboard;
    emit menuRequested(byKey ? mapToGlobal(QPoint(TrackHeader::indent, height())) : event->globalPos());
}

void HostHeading::paintEvent(QPaintEvent* event)
{
    const Theme theme = Theme::current();
    const QColor accent = palette().color(QPalette::Active, QPalette::Highlight);
    const bool marked = current_ && !alone_;
    QPainter painter(this);
    painter.fillRect(rect(),
                     marked ? blend(theme.background, accent, 0.13) : blend(theme.background, theme.text, 0.05));
    painter.fillRect(0, 0, width(), 1, theme.rule);
    if (marked) {
        painter.fillRect(0, 1, accentWidth, height(), accent);
    }
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.setPen(accent);
        painter.drawRect(0, 1, axis_.left() - headingMargin, height() - 2);
    }
    if (!isChecked() && axis_.snapshot()) {
        paintLoad(painter, event->rect());
    }
    if (isChecked() || event->rect().left() < axis_.left()) {
        paintTexts(painter);
    }
}

void HostHeading::paintTexts(QPainter& painter) const
{
    const Theme theme = Theme::current();
    const QFontMetrics large(nameFont());
    const QFontMetrics small(smallFont());
    QRect line(TrackHeader::indent, hasLink() ? headingMargin : headingMargin * 3 / 2,
               axis_.left() - TrackHeader::indent - headingSpacing, large.height());
    if (!alone_) {
        paintChevron(painter, QPointF(14, line.center().y() + 1), isChecked(),
                     underMouse() ? theme.text : theme.dimText);
    }
    // Not the present figures' width, or the name would change with them.
    const int usualFigures = small.horizontalAdvance(QStringLiteral("GPU 00 % · CPU 00 %"));
    const QString name =
        shortened(name_, large, std::max(line.width() - usualFigures - 2 * headingSpacing, line.width() / 2));
    painter.setPen(theme.text);
    painter.setFont(nameFont());
    painter.drawText(line, Qt::AlignVCenter, name);
    painter.setFont(smallFont());
    const int forFigures = line.width() - large.horizontalAdvance(name) - headingSpacing;
    painter.drawText(line, Qt::AlignVCenter | Qt::AlignRight, small.elidedText(figures_, Qt::ElideRight, forFigures));

    line.translate(0, line.height());
    line.setSize({line.width() + (isChecked() ? axis_.scale().width : 0), small.height()});
    painter.setPen(warning_ ? theme.warning : theme.dimText);
    painter.drawText(line, Qt::AlignVCenter, small.elidedText(link_, Qt::ElideRight, line.width()));
}

void HostHeading::paintLoad(QPainter& painter, const QRect& part)
{
    if (columns_.empty()) {
        load_.findSeries(axis_.snapshot()->directory());
        columns_ = load_.columns(*axis_.snapshot(), axis_.scale());
    }
    const Theme theme = Theme::current();
    const QColor fill = blend(theme.background, theme.hue(load_.subsystem()), 0.6);
    const int full = height() - headingMargin - 1;
    const auto barOf = [full](const HostLoad::Column& column) {
        return column.percent ? 1 + qRound(std::clamp(*column.percent / 100, 0.0, 1.0) * (full - 1)) : 0;
    };
    for (auto run = columns_.begin(); run != columns_.end();) {
        const auto end = std::find_if(run, columns_.end(), [&](const HostLoad::Column& next) {
            return barOf(next) != barOf(*run) || next.gap != run->gap;
        });
        const QRect area(axis_.left() + static_cast<int>(run - columns_.begin()), height() - full,
                         static_cast<int>(end - run), full);
        if (area.intersects(part)) {
            if (run->gap) {
                paintGap(painter, area);
            }
            painter.fillRect(area.x(), height() - barOf(*run), area.width(), barOf(*run), fill);
        }
        run = end;
    }
}

} // namespace loadline::ui
