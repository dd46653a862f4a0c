#pragma once

#include "ui/models/processes/watch_rule.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;

namespace loadline::ui {

class ProcessView;

/// The fields for a new watch rule, over a line that says what it would match or what is wrong with it.
class ProcessRuleEditor final : public QWidget {
    Q_OBJECT

public:
    explicit ProcessRuleEditor(const ProcessView& view, QWidget* parent = nullptr);

    /// Shows itself and takes the focus.
    void open(const WatchRule& draft);

signals:
    /// Only for a rule that can be added.
    void accepted(const loadline::ui::WatchRule& rule);
    void closed();

protected:
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    WatchRule rule() const;
    void describe();
    void accept();
    void finish();

    const ProcessView& view_;
    QComboBox* kind_;
    QLineEdit* pattern_;
    QLabel* note_;
    bool refused_ = false; ///< A pattern that is half typed is not yet wrong.
};

} // namespace loadline::ui
