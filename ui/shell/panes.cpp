#include "ui/shell/panes.h"

#include "ui/settings/configuration.h"
#include "ui/theme/theme.h"

#include <QEvent>
#include <QPainter>

namespace loadline::ui {
namespace {

constexpr std::array widthKeys{"panes/leftWidth", "panes/rightWidth"};
constexpr std::array sides{0, 2};

class Hairline final : public QSplitterHandle {
public:
    using QSplitterHandle::QSplitterHandle;

protected:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        QPainter(this).fillRect(contentsRect(), Theme::current().faint);
    }
};

} // namespace

Panes::Panes(QWidget* left, QWidget* centre, QWidget* right)
{
    setHandleWidth(1); // Qt widens the part that can be grabbed.
    setChildrenCollapsible(false);
    addWidget(left);
    addWidget(centre);
    addWidget(right);
    setStretchFactor(1, 1);
    restoreWidths();
    storing_.setSingleShot(true);
    storing_.setInterval(std::chrono::milliseconds(500));
    connect(&storing_, &QTimer::timeout, this, &Panes::storeWidths);
    connect(this, &QSplitter::splitterMoved, this, &Panes::noteWidths);
}

Panes::~Panes()
{
    if (storing_.isActive()) {
        storeWidths();
    }
}

bool Panes::event(QEvent* event)
{
    const bool handled = QSplitter::event(event);
    if (event->type() == QEvent::LayoutRequest || event->type() == QEvent::Resize) {
        shareWidth();
    }
    return handled;
}

void Panes::shareWidth()
{
    std::array<int, 2> wanted{};
    const int usualSide = 46 * fontMetrics().horizontalAdvance(u'0');
    int room = width();
    int centre = std::max(widget(1)->minimumWidth(), 1);
    for (std::size_t side = 0; side < sides.size(); ++side) {
        const QWidget* pane = widget(sides.at(side));
        if (pane->isHidden()) {
            continue;
        }
        room -= handleWidth();
        wanted.at(side) = chosen_.at(side);
        if (chosen_.at(side) == 0) {
            wanted.at(side) = std::min(pane->sizeHint().width(), std::max(width() * 30 / 100, usualSide));
            centre = std::max(centre, width() * 56 / 100);
        }
    }
    auto [left, right] = wanted;
    if (const int forSides = std::max(room - centre, 0); left + right > forSides) {
        left = left * forSides / (left + right);
        right = right > 0 ? forSides - left : 0;
    }
    if (sizes().front() != left || sizes().back() != right) {
        setSizes({left, room - left - right, right});
    }
}

void Panes::noteWidths()
{
    for (std::size_t side = 0; side < sides.size(); ++side) {
        if (!widget(sides.at(side))->isHidden()) {
            chosen_.at(side) = sizes().at(sides.at(side));
        }
    }
    storing_.start();
}

void Panes::restoreWidths()
{
    constexpr int widest = 16'384;
    const Configuration settings;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        const int stored = settings.value(widthKeys.at(side)).toInt();
        chosen_.at(side) = stored > 0 && stored <= widest ? stored : 0;
    }
}

void Panes::storeWidths() const
{
    Configuration settings;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        settings.setValue(widthKeys.at(side), chosen_.at(side));
    }
}

QSplitterHandle* Panes::createHandle()
{
    return new Hairline(orientation(), this);
}

} // namespace loadline::ui
