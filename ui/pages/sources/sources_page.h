#pragma once

#include "core/history/snapshot.h"
#include "ui/pages/page.h"

class QLabel;
class QScrollArea;
class QVBoxLayout;

namespace loadline::ui {

class DeviceChoice;
class Session;
class SourceRow;

/// Every source with its state and switch, the choice of GPUs, and the machine's topology.
class SourcesPage final : public Page {
    Q_OBJECT

public:
    explicit SourcesPage(Session& session);

    Placement placement() const override { return {.staysInFront = false, .reopens = true}; }
    void present(const Snapshot& snapshot);
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

private:
    void showHost();
    void showTopology();
    SourceRow& rowFor(const std::string& id);

    const Session& session_;
    QScrollArea* area_;
    QVBoxLayout* sources_;
    QLabel* devicesHeading_;
    DeviceChoice* devices_;
    QLabel* topologyHeading_;
    QLabel* topology_;
    std::map<std::string, SourceRow*> rows_;
    std::shared_ptr<const Directory> directory_;
};

} // namespace loadline::ui
