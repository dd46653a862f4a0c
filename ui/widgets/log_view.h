#pragma once

#include "core/platform/system/worker.h"
#include "ui/widgets/terminal_text.h"

#include <QFile>
#include <QPlainTextEdit>

namespace loadline::ui {

/// The end of a growing file, as plain text. Its work and its memory are bounded however fast the file grows.
class LogView final : public QPlainTextEdit {
    Q_OBJECT

public:
    static constexpr int maxLines = 5000;

    explicit LogView(const QString& path, QWidget* parent = nullptr);

    /// Shows what has been written since, if the disk gives it within `timeout`. It also does so by itself, a few times
    /// a second.
    void catchUp(std::chrono::milliseconds timeout = std::chrono::milliseconds(10));

private:
    struct Tail {
        qint64 fileSize = 0;
        qint64 from = 0;
        QByteArray bytes;
    };

    void append(const Tail& tail);
    void apply(const TerminalText::Change& change);
    void startAfresh(const QString& note);

    std::shared_ptr<QFile> file_; ///< Once it is open, only for the reader.
    Worker reader_{"output"};
    std::future<Tail> pending_;
    qint64 offset_ = 0;
    TerminalText text_;
};

} // namespace loadline::ui
