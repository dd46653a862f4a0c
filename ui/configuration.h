#pragma once

#include <QSettings>

namespace loadline::ui {

/// The user's settings file. Anything may be in it, so check each value that is read, and fall back to its default.
inline QSettings configuration()
{
    return {QSettings::IniFormat, QSettings::UserScope, "loadline", "loadline"};
}

} // namespace loadline::ui
