#pragma once

#include <QObject>
#include <QPointer>

#include <functional>

class QWidget;

namespace loadline::ui {

/// Keeps a window open until the user has answered the questions that closing it raises. A signal ends the event loop
/// without closing any window, and so is never asked about.
class ClosingGuard final : public QObject {
public:
    using Proceed = std::function<void()>;
    /// False if there is nothing to ask. Otherwise it asks, and later calls its argument if the user wants to go on.
    using Question = std::function<bool(const Proceed&)>;

    explicit ClosingGuard(QWidget& window);
    ~ClosingGuard() override;

    /// The question added last is asked first.
    void add(const Question& question) { questions_.prepend(question); }
    /// Asks the questions of all windows, and then closes them all, or none if the user thinks better of it.
    static void quit() { quitAfterAsking({}); }

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    static void quitAfterAsking(QList<QPointer<const ClosingGuard>> asked);
    QList<Question> questions() const;

    QWidget& window_;
    QList<Question> questions_;
};

} // namespace loadline::ui
