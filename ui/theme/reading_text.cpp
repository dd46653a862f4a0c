#include "ui/theme/reading_text.h"

#include "ui/theme/text.h"

#include <QCoreApplication>

#include <cmath>

namespace loadline::ui {
namespace {

struct ReadingText {
    Q_DECLARE_TR_FUNCTIONS(ReadingText)
};

} // namespace

QString catalogueText(std::string_view text)
{
    return QCoreApplication::translate("Catalogue", std::string(text).c_str());
}

QString noReading()
{
    return QStringLiteral("–");
}

QString reasonText(GapReason reason)
{
    switch (reason) {
    case GapReason::Unsupported:
        return ReadingText::tr("unsupported");
    case GapReason::Denied:
        return ReadingText::tr("denied");
    case GapReason::Asleep:
        return ReadingText::tr("asleep");
    case GapReason::Late:
        return ReadingText::tr("late");
    case GapReason::Partial:
        return ReadingText::tr("partial");
    case GapReason::Failed:
        break;
    }
    return ReadingText::tr("failed");
}

QString qualified(const QString& number, Qualifier qualifier)
{
    switch (qualifier) {
    case Qualifier::Unreliable:
        return QStringLiteral("? ") + number;
    case Qualifier::LowerBound:
        return QStringLiteral("≥ ") + number;
    case Qualifier::Approximate:
        return QStringLiteral("≈ ") + number;
    case Qualifier::None:
        break;
    }
    return number;
}

QString readingText(const Reading& reading, Unit unit)
{
    if (const auto value = reading.value()) {
        return qualified(QString::fromStdString(formatValue(*value, unit)), reading.qualifier());
    }
    return reasonText(reading.gap()->reason);
}

QString caveat(const Reading& reading)
{
    if (const Gap* gap = reading.gap()) {
        return QStringLiteral("%1: %2. %3")
            .arg(reasonText(gap->reason), displayText(gap->detail), displayText(gap->remedy))
            .trimmed();
    }
    switch (reading.qualifier()) {
    case Qualifier::Unreliable:
        return ReadingText::tr("unreliable: the true value may be far from this.");
    case Qualifier::LowerBound:
        return ReadingText::tr("lower bound: the true value may be higher.");
    case Qualifier::Approximate:
    case Qualifier::None:
        break;
    }
    return {};
}

QString stopwatchText(Nanoseconds time, int decimals)
{
    const long long perSecond = std::llround(std::pow(10, decimals));
    const long long steps = std::llround(toSeconds(time) * static_cast<double>(perSecond));
    const long long seconds = steps / perSecond;
    const QString whole =
        seconds < 3600 ? QString::asprintf("%lld:%02lld", seconds / 60, seconds % 60)
                       : QString::asprintf("%lld:%02lld:%02lld", seconds / 3600, seconds / 60 % 60, seconds % 60);
    return decimals > 0 ? whole + QString::asprintf(".%0*lld", decimals, steps % perSecond) : whole;
}

QString elapsedText(Nanoseconds time, int decimals)
{
    return time.count() < 0 ? QStringLiteral("−") + stopwatchText(-time, decimals) : stopwatchText(time, decimals);
}

QString rangeText(TimeRange range)
{
    const int decimals = range.length() < std::chrono::seconds(5) ? 2 : 0;
    return ReadingText::tr("%1 to %2 (%3)")
        .arg(elapsedText(range.from, decimals), elapsedText(range.to, decimals), durationText(range.length()));
}

} // namespace loadline::ui
