#include "ui/theme/text.h"

#include "core/model/control_characters.h"
#include "core/model/text.h"
#include "core/model/units.h"

#include <QDateTime>
#include <QDir>
#include <QStringList>

#include <algorithm>

namespace loadline::ui {

QString displayText(std::string_view bytes)
{
    QString text = QString::fromStdString(printable(bytes));
    // Qt lays a line out in the direction of its first letter, so the figures after such a name would come before it.
    return text.isRightToLeft() ? QString::fromUtf8(leftToRightMark) + text : text;
}

QString displayLines(const QString& text)
{
    return QString::fromStdString(escapeControls(text.toStdString()));
}

QString plainToolTip(const QString& text)
{
    if (text.isEmpty()) {
        return {};
    }
    // Qt wraps a rich tooltip narrowly, which suits only long text.
    constexpr qsizetype longestUnwrapped = 100;
    const bool wrap =
        std::ranges::any_of(text.split(u'\n'), [](const QString& line) { return line.size() > longestUnwrapped; });
    return QStringLiteral("<p style=\"white-space:%1\">%2</p>")
        .arg(wrap ? QStringLiteral("pre-wrap") : QStringLiteral("pre"), text.toHtmlEscaped());
}

QString sentence(std::string_view clause)
{
    QString text = displayText(clause);
    // A first word such as "perf_event_paranoid", "libnvidia-ml.so.1" or "pkexec" is a name, and keeps its case.
    const QString firstWord = text.section(u' ', 0, 0).section(u';', 0, 0);
    if (!text.isEmpty() && firstWord != u"pkexec" &&
        std::ranges::all_of(firstWord, [](QChar c) { return c.isLower(); })) {
        text[0] = text[0].toUpper();
    }
    return text.isEmpty() || text.endsWith(u'.') ? text : text + u'.';
}

QString durationText(Nanoseconds duration)
{
    return QString::fromStdString(formatDuration(duration));
}

QString dateText(WallTime time, QStringView format)
{
    const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch();
    return QDateTime::fromMSecsSinceEpoch(milliseconds.count()).toString(format);
}

QString expandHome(const QString& path)
{
    return path == u"~" || path.startsWith(u"~/") ? QDir::homePath() + path.mid(1) : path;
}

} // namespace loadline::ui
