#pragma once

#include <QScrollArea>

#include <vector>

class QVBoxLayout;

namespace loadline::ui {

class HostLane;

/// The hosts' groups, one below the other. While there is room, they share the height and each scrolls its own tracks,
/// so that all hosts stay in sight. Otherwise they scroll as one.
class HostGroups final : public QScrollArea {
    Q_OBJECT

public:
    explicit HostGroups(QWidget* parent);

    /// Takes over `lane`.
    void add(HostLane* lane);
    /// Deletes `lane`.
    void remove(HostLane* lane);
    const std::vector<HostLane*>& lanes() const { return lanes_; }
    /// Scrolls until the lane's heading is in sight, and as much as possible of the rest.
    void reveal(const HostLane& lane);

    /// The sum of one of the lanes' heights: `total(&HostLane::minHeight)`.
    int total(int (HostLane::*heightOf)() const) const;

signals:
    void heightsChanged();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void noteCount();
    void chooseScrolling();

    QVBoxLayout* column_;
    std::vector<HostLane*> lanes_;
};

} // namespace loadline::ui
