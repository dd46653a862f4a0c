#pragma once

#include <QFrame>

class QLineEdit;

namespace loadline::ui {

/// Asks for a marker's name in the corner of the timeline, while the rest of the window stays in use.
class MarkerField final : public QFrame {
    Q_OBJECT

public:
    /// It becomes a child of `timeline`, where M opens it too.
    explicit MarkerField(QWidget& timeline);

    QAction* action() const { return action_; }

signals:
    void marked(const QString& label);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QString proposedName() const;
    void open();
    void place();
    void add();
    void dismiss();

    QAction* action_;
    QLineEdit* name_;
    int added_ = 0;
};

} // namespace loadline::ui
