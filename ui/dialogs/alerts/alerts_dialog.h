#pragma once

#include "core/alerts/alert_rule.h"

#include <QDialog>

class QLabel;
class QListWidget;

namespace loadline {
class AlertEngine;
}

namespace loadline::ui {

class RuleEditor;

/// The list of alert rules, over an editor for the current one.
class AlertsDialog final : public QDialog {
    Q_OBJECT

public:
    /// `engine` says what is being recorded, and must outlive the dialog.
    AlertsDialog(const std::vector<AlertRule>& rules, const AlertEngine& engine, QWidget* parent = nullptr);

    /// Once it is accepted, none of them has a fault.
    const std::vector<AlertRule>& rules() const { return rules_; }

protected:
    void changeEvent(QEvent* event) override;

private:
    QLayout* listWithButtons();
    void append(const AlertRule& rule);
    void add(const AlertRule& rule);
    void removeCurrent();
    void showCurrent();
    void describe(int row);
    void validate();
    QString coverageText(const AlertRule& rule) const;

    const AlertEngine& engine_;
    std::vector<AlertRule> rules_; ///< One for each row.
    QListWidget* list_;
    QPushButton* remove_;
    RuleEditor* editor_;
    QLabel* verdict_;
    QPushButton* ok_ = nullptr;
};

} // namespace loadline::ui
