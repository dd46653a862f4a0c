#pragma once

#include "core/formats/kept/kept_recordings.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QSpinBox;

namespace loadline::ui {

class RecordingLibrary;
class SizeEditor;

/// The limits of the kept recordings, and how much of them is in use. An edit does nothing until it is applied.
class LimitsEditor final : public QWidget {
    Q_OBJECT

public:
    explicit LimitsEditor(RecordingLibrary& library, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    KeptLimits chosen() const;
    void revert();
    void present();
    QString usage() const;
    void apply();

    RecordingLibrary& library_;
    QSpinBox* count_;
    SizeEditor* size_;
    QPushButton* apply_;
    QLabel* summary_;
    bool warning_ = false;
};

} // namespace loadline::ui
