#pragma once

#include "ui/launch/terminal_text.h"

#include <QFile>
#include <QPlainTextEdit>

namespace loadline::ui {

/// The end of a growing file, as plain text. Its work and its memory are bounded however fast the file grows.
class LogView final : public QPlainTextEdit {
    Q_OBJECT

public:
    static constexpr int mostLines = 5000;

    explicit LogView(const QString& path, QWidget* parent = nullptr);

    /// Shows what has been written since. It also does so by itself, a few times a second.
    void catchUp();

private:
    void apply(const TerminalText::Change& change);
    void startAfresh(const QString& note);

    QFile file_;
    qint64 offset_ = 0;
    TerminalText text_;
};

} // namespace loadline::ui
