#pragma once

#include "core/model/time.h"

#include <functional>
#include <string_view>
#include <vector>

class QString;
class QWidget;

namespace loadline::bench {

/// A time by the clock and by the calling thread's processor time, which other work on the machine stretches less.
struct Lap {
    Nanoseconds wall{};
    Nanoseconds cpu{};

    static Lap now();
    Lap operator-(const Lap& earlier) const { return {wall - earlier.wall, cpu - earlier.cpu}; }
};

/// Prints a line of JSON: the name, a note, and the milliseconds of every lap.
void report(std::string_view name, const std::vector<Lap>& laps, std::string_view note = {});

void runEventsFor(std::chrono::milliseconds time);
/// Throws Failure, naming `what`, if that takes over a minute.
void runEventsUntil(std::string_view what, const std::function<bool()>& done);

/// Shows `window` at 1600 × 1000, and waits until it is on the screen.
void showAtBenchSize(QWidget& window);
void savePicture(QWidget& window, const QString& path);

} // namespace loadline::bench
