#pragma once

#include "core/platform/process/launch.h"

#include <QString>

namespace loadline::ui {

/// A launch, as it was typed.
struct LaunchRequest {
    QString command;
    QString folder;      ///< Empty for the current one.
    QString environment; ///< A NAME=value on each line.

    bool operator==(const LaunchRequest&) const = default;
};

/// What is wrong with a request, and where.
class BadRequest : public Failure {
public:
    enum class Field : std::uint8_t { Command, Folder, Environment };

    BadRequest(const QString& message, Field where, qsizetype at)
        : Failure(message.toStdString()), field(where), position(static_cast<int>(at))
    {
    }

    Field field;
    int position; ///< In that field's text.
};

/// Splits the command into words as a POSIX shell would, with `~/` and leading NAME=value words. What only a shell
/// could do, such as a pipe or a variable, is refused rather than passed on as text. Throws BadRequest.
DetachedCommand interpret(const LaunchRequest& request);

} // namespace loadline::ui
