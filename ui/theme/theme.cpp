#include "ui/theme/theme.h"

#include <QGuiApplication>
#include <QPalette>

#include <cmath>

namespace loadline::ui {

Theme Theme::current()
{
    const QPalette palette = QGuiApplication::palette();
    const QColor base = palette.color(QPalette::Active, QPalette::Base);
    const QColor ink = palette.color(QPalette::Active, QPalette::Text);
    const bool isDark = base.lightness() < ink.lightness();
    return {
        .dark = isDark,
        .background = base,
        .text = ink,
        .dimText = blend(base, ink, 0.6),
        .faint = blend(base, ink, 0.3),
        .rule = blend(base, ink, 0.14),
        .grid = blend(base, ink, 0.07),
        .warning = QColor(isDark ? 0xf0b13c : 0xa85f00),
    };
}

QColor Theme::hue(Subsystem subsystem) const
{
    // Greyer than the processes' colours, which are drawn on top of these.
    switch (subsystem) {
    case Subsystem::Gpu:
        return dark ? 0x6fb8a5 : 0x3f8574;
    case Subsystem::GpuMemory:
        return dark ? 0xa99bd1 : 0x75669f;
    case Subsystem::Dram:
        return dark ? 0xcf93b8 : 0x9d5c85;
    case Subsystem::Cpu:
        return dark ? 0x86a9cf : 0x4d7299;
    case Subsystem::Memory:
        return dark ? 0xa9b77c : 0x748245;
    case Subsystem::Io:
        return dark ? 0x7dbcc9 : 0x3f808f;
    case Subsystem::Program:
        return dark ? 0xb5ab98 : 0x7d7360;
    }
    return text;
}

QColor blend(const QColor& from, const QColor& to, double share)
{
    const auto mix = [share](int a, int b) { return static_cast<int>(std::lround(a + (b - a) * share)); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QFont scaledFont(double scale, QFont::Weight weight)
{
    QFont font = QGuiApplication::font();
    if (font.pointSizeF() > 0) {
        font.setPointSizeF(font.pointSizeF() * scale);
    } else {
        font.setPixelSize(static_cast<int>(std::lround(font.pixelSize() * scale)));
    }
    font.setWeight(weight);
#if QT_VERSION >= QT_VERSION_CHECK(6, 7, 0)
    font.setFeature("tnum", 1);
#endif
    return font;
}

QFont smallFont()
{
    return scaledFont(0.92);
}

} // namespace loadline::ui
