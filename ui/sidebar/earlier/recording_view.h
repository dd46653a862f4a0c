#pragma once

#include "core/formats/kept/kept_recordings.h"

#include <QTreeView>

namespace loadline::ui {

class RecordingModel;

/// The table of kept recordings, the newest first until another heading is clicked.
class RecordingView final : public QTreeView {
    Q_OBJECT

public:
    explicit RecordingView(RecordingModel& model);

    /// Leaves the rows that hold each word of `text`, in any case.
    void setFilter(const QString& text);
    /// Plain text for when there are no rows.
    void setPlaceholder(const QString& text);
    /// In the order shown.
    std::vector<KeptRecording> selected() const;
    void select(const std::function<bool(const KeptRecording&)>& wanted);

signals:
    /// By a double click or Enter, whatever the desktop makes of a single click.
    void selectionActivated();
    void pinClicked(const loadline::KeptRecording& recording);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    class Filter;

    const KeptRecording& at(int row) const;
    void fitColumns();

    RecordingModel& source_;
    Filter* filter_;
    QString placeholder_;
};

} // namespace loadline::ui
