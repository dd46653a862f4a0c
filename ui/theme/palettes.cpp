#include "ui/theme/palettes.h"

#include "ui/theme/theme.h"

namespace loadline::ui {
namespace {

struct Shades {
    QColor window;
    QColor base;
    QColor button;
    QColor text;
    QColor accent;
    QColor link;
};

} // namespace

QPalette ownPalette(bool dark)
{
    const Shades shades = dark ? Shades{0x2b2d31, 0x1d1e21, 0x393c42, 0xe6e7ea, 0x2f72d0, 0x7db4ff}
                               : Shades{0xf2f3f5, 0xffffff, 0xf2f3f5, 0x131518, 0x2470d4, 0x1a5fb8};
    QPalette palette(shades.button, shades.window); // Derives the colours of bevels.
    palette.setColor(QPalette::Window, shades.window);
    palette.setColor(QPalette::Button, shades.button);
    palette.setColor(QPalette::Base, shades.base);
    palette.setColor(QPalette::AlternateBase, blend(shades.base, shades.text, 0.035));
    palette.setColor(QPalette::ToolTipBase, dark ? shades.button : shades.base);
    palette.setColor(QPalette::PlaceholderText, blend(shades.base, shades.text, 0.6));
    palette.setColor(QPalette::Highlight, shades.accent);
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, shades.link);
    palette.setColor(QPalette::LinkVisited, shades.link);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, shades.text);
        palette.setColor(QPalette::Disabled, role, blend(shades.window, shades.text, 0.42));
    }
    palette.setColor(QPalette::Disabled, QPalette::Base, shades.window);
    palette.setColor(QPalette::Disabled, QPalette::Highlight, blend(shades.window, shades.text, 0.35));

    // Only roles that were set replace the desktop's, and the constructor's do not count as set.
    for (const auto role : {QPalette::Light, QPalette::Midlight, QPalette::Mid, QPalette::Dark, QPalette::Shadow}) {
        palette.setColor(role, palette.color(QPalette::Active, role));
    }
    return palette;
}

bool isDark(const QPalette& palette)
{
    return palette.color(QPalette::Active, QPalette::Base).lightness() <
           palette.color(QPalette::Active, QPalette::Text).lightness();
}

} // namespace loadline::ui
