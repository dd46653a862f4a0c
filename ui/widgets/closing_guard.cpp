#include "ui/widgets/closing_guard.h"

#include <QApplication>
#include <QScopedValueRollback>
#include <QWidget>

namespace loadline::ui {
namespace {

struct Guards {
    QList<const ClosingGuard*> all;
    bool answered = false; ///< True while windows are being closed with the user's consent.
};

Guards& guards()
{
    static Guards instance;
    return instance;
}

/// Asks the first question that applies. Once the user has agreed to it and to all later ones, it calls `close`.
bool askInTurn(QList<ClosingGuard::Question> questions, const ClosingGuard::Proceed& close)
{
    while (!questions.isEmpty()) {
        const ClosingGuard::Question question = questions.takeFirst();
        const auto proceed = [questions, close] {
            if (!askInTurn(questions, close)) {
                const QScopedValueRollback answered(guards().answered, true);
                close();
            }
        };
        if (question(proceed)) {
            return true;
        }
    }
    return false;
}

} // namespace

ClosingGuard::ClosingGuard(QWidget& window) : window_(window)
{
    guards().all << this;
    window.installEventFilter(this);
}

ClosingGuard::~ClosingGuard()
{
    guards().all.removeOne(this);
}

QList<ClosingGuard::Question> ClosingGuard::questions() const
{
    QList<Question> guarded;
    for (const Question& question : questions_) {
        // The window may be closed while another one's question is open.
        guarded << [question, window = QPointer(&window_)](const Proceed& proceed) {
            if (!window || !window->isVisible() || !question(proceed)) {
                return false;
            }
            window->setWindowState(window->windowState() & ~Qt::WindowMinimized);
            return true;
        };
    }
    return guarded;
}

/// More windows can open while a question waits for its answer.
void ClosingGuard::quitAfterAsking(QList<QPointer<const ClosingGuard>> asked)
{
    QList<Question> questions;
    for (const ClosingGuard* guard : std::as_const(guards().all)) {
        if (!asked.contains(guard)) {
            asked << guard;
            questions << guard->questions();
        }
    }
    if (!askInTurn(questions, [asked] { quitAfterAsking(asked); })) {
        QApplication::closeAllWindows();
    }
}

bool ClosingGuard::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (event->type() != QEvent::Close || guards().answered || !askInTurn(questions(), [this] { window_.close(); })) {
        return false;
    }
    event->ignore();
    return true;
}

} // namespace loadline::ui
