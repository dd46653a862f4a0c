#include "ui/theme/clock_time.h"

#include "ui/theme/reading_text.h"

#include <QDateTime>
#include <QLocale>

#include <algorithm>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

/// A day on which summer time begins or ends is not 24 hours long, so these ticks go by the calendar.
std::vector<Nanoseconds> calendarTicks(WallTime start, TimeRange range, Nanoseconds step)
{
    const qint64 days = std::max<qint64>(step / 24h, 1);
    const int hours = static_cast<int>(std::min<qint64>(step / 1h, 24));
    const qint64 firstDay = clockAt(start, range.from).date().toJulianDay() / days * days;
    const qint64 lastDay = clockAt(start, range.to).date().toJulianDay();
    std::vector<Nanoseconds> times;
    for (qint64 day = firstDay; day <= lastDay; day += days) {
        const QDate date = QDate::fromJulianDay(day);
        for (int hour = 0; hour < 24; hour += hours) {
            const QDateTime clock = hour == 0 ? date.startOfDay() : QDateTime(date, QTime(hour, 0));
            const Nanoseconds time = std::chrono::milliseconds(clock.toMSecsSinceEpoch()) - start.time_since_epoch();
            const bool skipped = !clock.isValid() || (hour > 0 && clock.time().hour() != hour);
            if (!skipped && range.contains(time)) {
                times.push_back(time);
            }
        }
    }
    std::ranges::reverse(times);
    return times;
}

} // namespace

QDateTime clockAt(WallTime start, Nanoseconds time)
{
    const auto sinceEpoch = (start + time).time_since_epoch();
    return QDateTime::fromMSecsSinceEpoch(std::chrono::round<std::chrono::milliseconds>(sinceEpoch).count());
}

std::vector<Nanoseconds> clockTicks(WallTime start, TimeRange range, Nanoseconds step)
{
    if (step > 1h) {
        return calendarTicks(start, range, step);
    }
    const std::chrono::seconds zone{clockAt(start, range.to).offsetFromUtc()};
    const Nanoseconds past = ((start.time_since_epoch() + zone + range.to) % step + step) % step;
    std::vector<Nanoseconds> times;
    for (Nanoseconds time = range.to - past; time >= range.from; time -= step) {
        times.push_back(time);
    }
    return times;
}

QString clockTickLabel(WallTime start, Nanoseconds time, Nanoseconds step)
{
    const QDateTime clock = clockAt(start, time);
    if (clockAt(start, time - 1ms).date() != clock.date()) {
        return QLocale().toString(clock.date(), QStringLiteral("ddd d MMM"));
    }
    const int length = step >= 1min ? 5 : step >= 1s ? 8 : step >= 100ms ? 10 : 11;
    return clock.toString(QStringLiteral("HH:mm:ss.zzz")).left(length);
}

QString momentText(WallTime start, Nanoseconds time)
{
    return stopwatchText(time, 2) + QStringLiteral("  ·  ") +
           clockAt(start, time).toString(QStringLiteral("HH:mm:ss.zzz"));
}

} // namespace loadline::ui
