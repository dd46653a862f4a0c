#include "ui/widgets/log_view.h"

#include <QFontDatabase>
#include <QLocale>
#include <QScrollBar>
#include <QTextBlock>
#include <QTimer>

namespace loadline::ui {
namespace {

constexpr std::chrono::milliseconds logPollPeriod{200};
constexpr qint64 maxBytesAtOnce = 128 << 10;
constexpr int maxLinesAtOnce = 1000;

/// Where the last lines begin that can be shown in one go. If `cut`, `bytes` start in the middle of a line.
qsizetype startOfTail(const QByteArray& bytes, bool cut)
{
    qsizetype start = 0;
    int lines = 0;
    for (qsizetype at = bytes.size() - 1; at > 0 && lines <= maxLinesAtOnce; --at) {
        if (bytes[at - 1] == '\n') {
            start = at;
            ++lines;
        }
    }
    return cut || lines > maxLinesAtOnce ? start : 0;
}

} // namespace

LogView::LogView(const QString& path, QWidget* parent) : QPlainTextEdit(parent), file_(std::make_shared<QFile>(path))
{
    setAccessibleName(tr("Output"));
    setReadOnly(true);
    setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    setTabChangesFocus(true);
    setFrameShape(NoFrame);
    setLineWrapMode(NoWrap);
    setMinimumHeight(3 * fontMetrics().height());
    setMaximumBlockCount(maxLines);
    setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    setPlaceholderText(tr("No output yet. Many programs hold it back while it goes to a file."));
    if (!file_->open(QFile::ReadOnly | QFile::Unbuffered)) {
        setPlaceholderText(tr("The log cannot be read: %1").arg(file_->errorString()));
        return;
    }
    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, [this] { catchUp(); });
    timer->start(logPollPeriod);
}

void LogView::catchUp(std::chrono::milliseconds timeout)
{
    if (isReady(pending_)) {
        append(pending_.get());
    }
    if (pending_.valid()) {
        return;
    }
    pending_ = reader_.run([file = file_, offset = offset_] {
        const qint64 size = file->isOpen() ? file->size() : 0;
        const qint64 from = std::max(size < offset ? 0 : offset, size - maxBytesAtOnce);
        return Tail{size, from, size > from && file->seek(from) ? file->read(size - from) : QByteArray()};
    });
    if (isReady(pending_, timeout)) {
        append(pending_.get());
    }
}

void LogView::append(const Tail& tail)
{
    const auto& [size, from, bytes] = tail;
    if (size == offset_) {
        return;
    }
    QScrollBar* bar = verticalScrollBar();
    const bool following = bar->value() == bar->maximum();
    if (size < offset_) { // As `echo >/dev/stderr` does to it.
        offset_ = 0;
        startAfresh(tr("[The log was emptied here]"));
    }
    const qsizetype start = startOfTail(bytes, from > offset_);
    if (const qint64 skipped = from + start - offset_; skipped > 0) {
        startAfresh(tr("[%1 came too fast to show, and is only in the log]").arg(locale().formattedDataSize(skipped)));
    }
    apply(text_.write(QByteArrayView(bytes).sliced(start)));
    offset_ = from + bytes.size();
    if (following) {
        bar->setValue(bar->maximum());
    }
}

void LogView::startAfresh(const QString& note)
{
    text_ = TerminalText();
    const QString last = document()->lastBlock().text();
    apply({1, last.isEmpty() ? QStringList{note, {}} : QStringList{last, note, {}}});
}

void LogView::apply(const TerminalText::Change& change)
{
    QTextCursor cursor(document()->findBlockByNumber(std::max(blockCount() - change.replaced, 0)));
    cursor.movePosition(QTextCursor::End, QTextCursor::KeepAnchor);
    cursor.insertText(change.lines.join(u'\n'));
}

} // namespace loadline::ui
