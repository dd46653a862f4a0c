#pragma once

#include "core/model/reading.h"
#include "core/model/units.h"

#include <QString>

namespace loadline::ui {

/// A title, label or meaning from the catalogue, in the user's language.
QString catalogueText(std::string_view text);

/// Stands where nothing was being recorded.
QString noReading();

/// One word: "denied".
QString reasonText(GapReason reason);

/// `number` with the sign of its qualifier: "≥ 40 %".
QString qualified(const QString& number, Qualifier qualifier);

/// The value with its unit and the sign of its qualifier, or the reason for the gap in one word.
QString readingText(const Reading& reading, Unit unit);

/// What a reader should know beyond readingText(): a gap's cause and remedy, or what a qualifier means.
/// Empty where the value and its sign say it all.
QString caveat(const Reading& reading);

/// As a stopwatch shows it: "1:15", "1:15.25" with two `decimals`, "2:01:15".
QString stopwatchText(Nanoseconds time, int decimals);

/// With a sign, since a program's checkpoints can be older than the recording.
QString elapsedText(Nanoseconds time, int decimals);
/// "0:05 to 0:42 (37 s)", in elapsed time.
QString rangeText(TimeRange range);

} // namespace loadline::ui
