#pragma once

#include "core/alerts/alert_rule.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLabel;
class QLineEdit;

namespace loadline::ui {

/// The fields of one alert rule.
class RuleEditor final : public QWidget {
    Q_OBJECT

public:
    /// `directory` gives the devices to choose from, and must outlive the editor.
    explicit RuleEditor(const Directory& directory, QWidget* parent = nullptr);

    void setRule(const AlertRule& rule);
    /// What cannot be read, such as a misspelt metric, gives a rule with that fault.
    AlertRule rule() const;

signals:
    /// By the user.
    void edited();

private:
    void listMetrics();
    void layOut();
    const Metric* chosenMetric() const;
    void offerUnits();
    void offerDevices(const std::string& chosen);
    void showRows();
    void followMetric();

    const Directory& directory_;
    QFormLayout* form_;
    QLineEdit* name_;
    QComboBox* kind_;
    QComboBox* metric_;
    QLabel* meaning_;
    QLineEdit* threshold_;
    QComboBox* unit_;
    QLineEdit* hold_;
    QComboBox* device_;
    QLineEdit* process_;
    QLineEdit* part_;
    QCheckBox* descendants_;
};

} // namespace loadline::ui
