#pragma once

#include "ui/settings/preferences.h"

#include <QDialog>

#include <optional>

class QCheckBox;
class QDoubleSpinBox;
class QLabel;

namespace loadline::ui {

class SizeEditor;

class PreferencesDialog final : public QDialog {
    Q_OBJECT

public:
    /// `sizeInUse` is that of the live recording, if there is one.
    PreferencesDialog(const Preferences& preferences, std::optional<std::uint64_t> sizeInUse, QWidget* parent);

    Preferences chosen() const;
    /// Ticks the box for a peak of the user's own, and goes to its figure.
    void editDramPeak();

private:
    QLayout* dramPeakRow(std::optional<double> peak);
    void describeUse();

    std::optional<std::uint64_t> sizeInUse_;
    SizeEditor* sizeCap_;
    QLabel* use_;
    QCheckBox* leaveOut_;
    QCheckBox* ownPeak_;
    QDoubleSpinBox* peak_;
};

} // namespace loadline::ui
