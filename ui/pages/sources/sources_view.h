#pragma once

#include "core/history/snapshot.h"

#include <QScrollArea>

class QLabel;
class QVBoxLayout;

namespace loadline::ui {

class DeviceChoice;
class Feed;
class SourceRow;

/// A page of the side pane: every source with its state and switch, the choice of GPUs, and the machine's topology.
class SourcesView final : public QScrollArea {
    Q_OBJECT

public:
    /// `feed` must outlive the view.
    explicit SourcesView(Feed& feed, QWidget* parent = nullptr);

    void present(const Snapshot& snapshot);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

signals:
    void peakRequested();

private:
    SourceRow& rowFor(const std::string& id);

    Feed& feed_;
    QVBoxLayout* sources_;
    QLabel* devicesHeading_;
    DeviceChoice* devices_;
    std::map<std::string, SourceRow*> rows_;
    std::shared_ptr<const Directory> directory_;
};

} // namespace loadline::ui
