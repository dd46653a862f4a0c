#pragma once

#include "core/model/time.h"

#include <QString>

#include <string_view>

namespace loadline::ui {

/// Raw bytes, such as a process name, as one printable line. Labels that show it need Qt::PlainText.
QString displayText(std::string_view bytes);

/// Text that may have several lines, such as a command, with its other control characters escaped.
QString displayLines(const QString& text);

/// A tooltip that shows `text` as it is, line breaks included. Qt would take a name like "<b>x" for markup.
QString plainToolTip(const QString& text);

/// A clause such as a gap's detail, as a sentence.
QString sentence(std::string_view clause);

/// formatDuration(), for the window.
QString durationText(Nanoseconds duration);

/// In the user's time zone: "2026-03-01 10:15", unless another of QDateTime's formats is given.
QString dateText(WallTime time, QStringView format = u"yyyy-MM-dd HH:mm");

/// `path` with the home folder in place of a leading `~`.
QString expandHome(const QString& path);

} // namespace loadline::ui
