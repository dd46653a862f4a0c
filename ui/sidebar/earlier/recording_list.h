#pragma once

#include "core/formats/kept/kept_recordings.h"
#include "ui/feeds/stored_recording.h"

#include <QTimer>
#include <QWidget>

class QBoxLayout;
class QLineEdit;

namespace loadline::ui {

class Banner;
class RecordingLibrary;
class RecordingView;
class SaveControl;

/// The kept recordings with a filter, and all that can be done with them. It stays fresh while it is visible.
class RecordingList final : public QWidget {
    Q_OBJECT

public:
    explicit RecordingList(RecordingLibrary& library, QWidget* parent = nullptr);

    /// Clears the filter, and selects the first row that is `wanted`.
    void select(const std::function<bool(const KeptRecording&)>& wanted);

signals:
    void openRequested(const std::vector<loadline::ui::RecordingFile>& files);
    /// A save has failed, and the list's banner says why.
    void saveFailed();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    QAction* addCommand(QBoxLayout& row, const QString& text, const char* name, const QKeySequence& key,
                        void (RecordingList::*run)());
    /// The selection, less those in progress.
    std::vector<KeptRecording> selectedFinished() const;
    void present();
    void updateActions();
    QString placeholder() const;
    void open();
    void save();
    void togglePinned();
    void confirmDelete();

    RecordingLibrary& library_;
    Banner* banner_;
    QLineEdit* filter_;
    RecordingView* view_;
    SaveControl* saving_ = nullptr;
    QAction* open_ = nullptr;
    QAction* save_ = nullptr;
    QAction* pin_ = nullptr;
    QAction* delete_ = nullptr;
    QTimer poll_;
};

} // namespace loadline::ui
