#include "ui/theme/flat_fusion.h"

#include "ui/theme/icons.h"
#include "ui/theme/palettes.h"
#include "ui/theme/theme.h"

#include <QPainter>
#include <QPixmapCache>
#include <QStyleOption>

#include <algorithm>

namespace loadline::ui {
namespace {

QColor inked(const QStyleOption& option, double share)
{
    return blend(option.palette.window().color(), option.palette.color(QPalette::Active, QPalette::Text), share);
}

void drawRounded(QPainter& painter, const QRectF& rect, double radius, const QPen& pen, const QBrush& brush)
{
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(pen);
    painter.setBrush(brush);
    painter.drawRoundedRect(rect, radius, radius);
    painter.restore();
}

QRect lastRows(const QRect& rect, int count)
{
    return rect.adjusted(0, rect.height() - count, 0, 0);
}

/// Fusion works out a dozen colours before it finds that there is nothing to draw, and a list asks for each cell.
bool isBlank(QStyle::PrimitiveElement element, const QStyleOption& option)
{
    if (element == QStyle::PE_IndicatorBranch) {
        return !option.state.testFlag(QStyle::State_Children);
    }
    const auto* item = qstyleoption_cast<const QStyleOptionViewItem*>(&option);
    return (element == QStyle::PE_PanelItemViewRow || element == QStyle::PE_PanelItemViewItem) && item != nullptr &&
           !item->state.testAnyFlags(QStyle::State_Selected | QStyle::State_MouseOver) &&
           !item->features.testFlag(QStyleOptionViewItem::Alternate) && item->backgroundBrush.style() == Qt::NoBrush;
}

/// A list's tick boxes are all alike, and each takes a gradient and an antialiased outline.
void drawKeptTickBox(const QStyle& style, const QStyleOption& option, QPainter& painter, const QWidget* widget)
{
    const double scale = painter.device()->devicePixelRatio();
    const auto look = qHashMulti(0, option.state.toInt(), option.rect.width(), option.rect.height(), scale,
                                 option.palette.base().color().rgba(), option.palette.window().color().rgba(),
                                 option.palette.text().color().rgba(), option.palette.highlight().color().rgba());
    const QString key = QStringLiteral("loadline-tick-%1").arg(look);
    QPixmap picture;
    if (!QPixmapCache::find(key, &picture)) {
        picture = QPixmap(option.rect.size() * scale);
        picture.setDevicePixelRatio(scale);
        picture.fill(Qt::transparent);
        QStyleOptionButton box;
        box.QStyleOption::operator=(option);
        box.rect.moveTo(0, 0);
        box.state.setFlag(QStyle::State_MouseOver, false);
        QPainter boxPainter(&picture);
        style.drawPrimitive(QStyle::PE_IndicatorCheckBox, &box, &boxPainter, widget);
        boxPainter.end();
        QPixmapCache::insert(key, picture);
    }
    painter.drawPixmap(option.rect.topLeft(), picture);
}

} // namespace

FlatFusion::FlatFusion() : QProxyStyle(QStringLiteral("fusion")) {}

void FlatFusion::drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                               const QWidget* widget) const
{
    const QRect& rect = option->rect;
    if (isBlank(element, *option)) {
        return;
    }
    if (element == PE_IndicatorItemViewItemCheck) {
        drawKeptTickBox(*this, *option, *painter, widget);
        return;
    }
    if (element == PE_IndicatorToolBarSeparator) {
        painter->fillRect(rect.center().x(), rect.y() + rect.height() / 5, 1, rect.height() * 3 / 5,
                          inked(*option, 0.16));
        return;
    }
    QProxyStyle::drawPrimitive(element, option, painter, widget);

    // Fusion's outlines are darker than the window, whatever the window's colour.
    const bool field = element == PE_FrameLineEdit;
    const bool round = element == PE_IndicatorRadioButton;
    const bool focused =
        option->state.testFlag(State_HasFocus) && (field || option->state.testFlag(State_KeyboardFocusChange));
    if ((field || round || element == PE_IndicatorCheckBox) && !focused && isDark(option->palette)) {
        drawRounded(*painter, QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), round ? rect.width() / 2.0 : 1.5,
                    inked(*option, field || !option->state.testFlag(State_Enabled) ? 0.2 : 0.42), Qt::NoBrush);
    }
}

void FlatFusion::drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                             const QWidget* widget) const
{
    if (element == CE_ToolBar || element == CE_MenuBarEmptyArea) {
        painter->fillRect(option->rect, option->palette.window());
    } else {
        QProxyStyle::drawControl(element, option, painter, widget);
    }
    if (element == CE_ToolBar) {
        painter->fillRect(lastRows(option->rect, 1), inked(*option, 0.16));
    } else if (element == CE_MenuBarItem && !option->state.testFlag(State_Selected)) {
        painter->fillRect(lastRows(option->rect, 2), option->palette.window()); // Covers Fusion's rule at any scale.
    }
}

void FlatFusion::drawComplexControl(ComplexControl control, const QStyleOptionComplex* option, QPainter* painter,
                                    const QWidget* widget) const
{
    const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
    if (control != CC_ScrollBar || bar == nullptr) {
        QProxyStyle::drawComplexControl(control, option, painter, widget);
        return;
    }
    painter->fillRect(bar->rect, bar->palette.color(QPalette::Active, QPalette::Base));
    if (bar->maximum > bar->minimum) {
        const bool used = bar->state.testAnyFlags(State_MouseOver | State_Sunken);
        const int inset = used ? 3 : 4;
        const QRect slider =
            subControlRect(control, option, SC_ScrollBarSlider, widget).adjusted(inset, inset, -inset, -inset);
        drawRounded(*painter, slider, std::min(slider.width(), slider.height()) / 2.0, Qt::NoPen,
                    inked(*option, used ? 0.55 : 0.3));
    }
}

/// A scroll bar has no arrows, so its groove is all of it.
QRect FlatFusion::subControlRect(ComplexControl control, const QStyleOptionComplex* option, SubControl part,
                                 const QWidget* widget) const
{
    const auto* bar = qstyleoption_cast<const QStyleOptionSlider*>(option);
    if (control != CC_ScrollBar || bar == nullptr) {
        return QProxyStyle::subControlRect(control, option, part, widget);
    }
    const bool upright = bar->orientation == Qt::Vertical;
    const QSize size = upright ? bar->rect.size().transposed() : bar->rect.size();
    const double shown = bar->pageStep / std::max(1.0 * bar->maximum - bar->minimum + bar->pageStep, 1.0);
    const int length = std::min(std::max(qRound(shown * size.width()), 2 * size.height()), size.width());
    const int start = sliderPositionFromValue(bar->minimum, bar->maximum, bar->sliderPosition, size.width() - length,
                                              bar->upsideDown);
    const auto between = [&](int from, int to) {
        const QRect rect =
            upright ? QRect(0, from, size.height(), to - from) : QRect(from, 0, to - from, size.height());
        return visualRect(bar->direction, bar->rect, rect);
    };
    switch (part) {
    case SC_ScrollBarGroove:
        return between(0, size.width());
    case SC_ScrollBarSubPage:
        return between(0, start);
    case SC_ScrollBarSlider:
        return between(start, start + length);
    case SC_ScrollBarAddPage:
        return between(start + length, size.width());
    default:
        return {};
    }
}

// Qt's own pictures for these are black bitmaps.
int FlatFusion::styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                          QStyleHintReturn* answer) const
{
    return hint == SH_DialogButtonBox_ButtonsHaveIcons ? 0 : QProxyStyle::styleHint(hint, option, widget, answer);
}

QIcon FlatFusion::standardIcon(StandardPixmap icon, const QStyleOption* option, const QWidget* widget) const
{
    return icon == SP_LineEditClearButton ? symbolicIcon("clear") : QProxyStyle::standardIcon(icon, option, widget);
}

} // namespace loadline::ui
