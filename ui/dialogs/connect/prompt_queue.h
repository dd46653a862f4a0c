#pragma once

#include <QDialog>
#include <QPointer>

#include <deque>

namespace loadline::ui {

class SshPrompt;

/// Puts ssh's questions to the user, one at a time however many hosts ask.
class PromptQueue final : public QObject {
    Q_OBJECT

public:
    explicit PromptQueue(QWidget& window) : QObject(&window), window_(window) {}

    void add(const QString& host, SshPrompt& prompt);

private:
    struct Waiting {
        QString host;
        QPointer<SshPrompt> prompt;
    };

    void showNext();
    QDialog* makeDialog(const QString& host, SshPrompt& prompt);

    QWidget& window_;
    std::deque<Waiting> waiting_;
    bool showing_ = false;
};

} // namespace loadline::ui
