#include "ui/timeline/threads/heat_painting.h"

#include "ui/models/threads/thread_heat.h"
#include "ui/session/time_axis.h"
#include "ui/theme/theme.h"
#include "ui/timeline/chart/track_plot.h"

#include <QPaintEvent>
#include <QPainter>

#include <algorithm>
#include <array>
#include <cmath>

namespace loadline::ui {
namespace {

constexpr int strongest = 20;

/// How one pixel column is drawn. Neighbours that look alike are filled together.
struct Look {
    bool measured = false;
    bool gap = false;
    int strength = 0;
    int runningHeight = 0;
    int diskHeight = 0;

    bool operator==(const Look&) const = default;
};

Look lookOf(const Heat::Cell* cell, double full, int height)
{
    if (cell == nullptr) {
        return {};
    }
    const double busy = cell->running + cell->waiting + cell->disk;
    if (busy < 0.05) {
        return {cell->measured, cell->gap};
    }
    const int running = qRound(height * (cell->running / busy));
    // The power lifts light loads, which would be lost against idle.
    return {cell->measured, cell->gap, qRound(strongest * (0.08 + 0.92 * std::pow(std::min(busy / full, 1.0), 0.8))),
            running, std::min(qRound(height * (cell->disk / busy)), height - running)};
}

/// Stripes set the disk apart with no help from colour.
void fillStriped(QPainter& painter, const QRect& area, const QColor& color, const QColor& between)
{
    painter.fillRect(area, color);
    for (int y = area.top() + 2; y <= area.bottom(); y += 3) {
        painter.fillRect(area.left(), y, area.width(), 1, between);
    }
}

} // namespace

HeatColors HeatColors::current()
{
    // Three of the process colours, which stay apart for colour-blind readers. Amber is the gaps'.
    const Theme theme = Theme::current();
    return {.running = QColor(theme.dark ? 0x4d9bff : 0x1f6fd6),
            .waiting = QColor(theme.dark ? 0xf0a9b7 : 0xda759c),
            .disk = QColor(theme.dark ? 0x7fb968 : 0x295032),
            .idle = blend(theme.background, theme.text, 0.07)};
}

void paintHeat(QPainter& painter, const QRect& strip, const Heat& heat, const TimeScale& scale, bool dimmed)
{
    const HeatColors colors = HeatColors::current();
    std::array<HeatColors, strongest + 1> shades;
    for (std::size_t strength = 0; strength < shades.size(); ++strength) {
        const double share = (dimmed ? 0.6 : 1.0) * static_cast<double>(strength) / strongest;
        shades[strength] = {blend(colors.idle, colors.running, share), blend(colors.idle, colors.waiting, share),
                            blend(colors.idle, colors.disk, share)};
    }
    float full = 100;
    for (const Heat::Cell& cell : heat.cells) {
        full = std::max(full, cell.running + cell.waiting + cell.disk);
    }

    const int height = strip.height();
    const auto fill = [&](const QRect& area, const Look& look) {
        const HeatColors& shade = shades[static_cast<std::size_t>(look.strength)];
        const int waitingHeight = height - look.runningHeight - look.diskHeight;
        if (!look.measured) {
            if (look.gap) {
                paintGap(painter, area);
            }
            return;
        }
        if (look.runningHeight > 0) {
            painter.fillRect(area.adjusted(0, height - look.runningHeight, 0, 0), shade.running);
        }
        if (waitingHeight > 0) {
            painter.fillRect(area.adjusted(0, look.diskHeight, 0, -look.runningHeight), shade.waiting);
        }
        if (look.diskHeight > 0) {
            fillStriped(painter, area.adjusted(0, 0, 0, look.diskHeight - height), shade.disk, colors.idle);
        }
        if (look.gap) {
            painter.fillRect(area.adjusted(0, height - 2, 0, 0), Theme::current().warning);
        }
    };

    const double step = static_cast<double>(scale.visible.length().count()) / std::max(scale.width - 1, 1);
    const Heat::Cell* cell = nullptr;
    Look look;
    int start = 0;
    for (int x = 0; x <= strip.width(); ++x) {
        const Heat::Cell* next = x < strip.width()
                                     ? heat.at(scale.visible.from + Nanoseconds(static_cast<std::int64_t>(x * step)))
                                     : nullptr;
        if (std::exchange(cell, next) == next) {
            continue;
        }
        if (const Look nextLook = lookOf(cell, full, height); nextLook != look) {
            fill({strip.left() + start, strip.top(), x - start, height}, look);
            look = nextLook;
            start = x;
        }
    }
}

HeatKey::HeatKey(QWidget* parent) : QWidget(parent)
{
    setAttribute(Qt::WA_TransparentForMouseEvents);
    setAccessibleName(tr("Key to the thread map"));
}

void HeatKey::paintEvent(QPaintEvent* event)
{
    const QFontMetrics metrics = fontMetrics();
    const int side = metrics.ascent() - 1;
    const auto widthOf = [&](const QString& text) { return side + 4 + metrics.horizontalAdvance(text); };
    QStringList labels{tr("running"), tr("waiting for a core"), tr("waiting on disk"), tr("idle"), tr("gap")};
    if (widthOf(labels.join(QString())) + 4 * (2 * side + 4) > width()) {
        labels = {tr("run"), tr("wait"), tr("disk"), tr("idle"), tr("gap")};
    }
    const HeatColors colors = HeatColors::current();
    const std::array fills{colors.running, colors.waiting, colors.disk, colors.idle};
    QPainter painter(this);
    painter.setPen(Theme::current().dimText);
    int x = 0;
    for (std::size_t index = 0; const QString& label : labels) {
        if (x > event->rect().right()) {
            break; // The cursor's line asks for one column at a time.
        }
        const int labelWidth = widthOf(label);
        if (x + labelWidth > width()) {
            break;
        }
        const QRect swatch(x, (height() - side) / 2, side, side);
        if (index == fills.size()) {
            paintGap(painter, swatch);
        } else {
            fillStriped(painter, swatch, fills[index], fills[index] == colors.disk ? colors.idle : fills[index]);
        }
        if (x + labelWidth >= event->rect().left()) {
            painter.drawText(rect().adjusted(x + side + 4, 0, 0, 0), Qt::AlignVCenter, label);
        }
        x += labelWidth + side;
        ++index;
    }
}

} // namespace loadline::ui
