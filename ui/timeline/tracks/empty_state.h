#pragma once

#include <QWidget>

namespace loadline::ui {

/// Takes the place of the process tracks while nothing is watched.
class EmptyState : public QWidget {
    Q_OBJECT

public:
    explicit EmptyState(QWidget* parent = nullptr);

protected:
    void paintEvent(QPaintEvent* event) override;
};

} // namespace loadline::ui
