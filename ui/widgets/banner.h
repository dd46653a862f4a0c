#pragma once

#include <QWidget>

#include <functional>

namespace loadline::ui {

/// Problems and offers that can wait, across the top of the window until they are dismissed.
class Banner final : public QWidget {
    Q_OBJECT

public:
    struct Choice {
        QString text;
        std::function<void()> take;
    };

    explicit Banner(QWidget* parent = nullptr);

    /// Plain text. A message that is already there is not repeated.
    void post(const QString& message);
    /// Removes what was posted as `message`, also after a host's name.
    void withdraw(const QString& message);
    /// Plain text, with a button for each choice. It stays until the caller deletes what this returns.
    QObject* offer(const QString& message, const std::vector<Choice>& choices);
    QStringList messages() const;

private:
    QWidget* addRow(const QString& message, const QColor& tint);
    QList<QWidget*> rows(const QString& name = {}) const;
};

} // namespace loadline::ui
