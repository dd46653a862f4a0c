#pragma once

#include <QTableView>
#include <QTimer>

class QLabel;

namespace loadline::ui {

class HeatKey;
class ProcessColors;
class ThreadDelegate;
class ThreadModel;
class TimeAxis;

/// The rows of the thread map. Its text columns fill the gutter, so that the last one lies on the time axis.
/// Its actions() end its context menu.
class ThreadTable : public QTableView {
    Q_OBJECT

public:
    ThreadTable(ThreadModel& model, TimeAxis& axis, ProcessColors& colors, QWidget* parent);

    /// Both must outlive the table, or the next call.
    void setThreads(ThreadModel& model, ProcessColors& colors);

    int heightFor(int rows) const;
    /// Paints the headings and the first `rows`, wherever the table is scrolled to.
    void paintRows(QPainter& painter, int rows);
    /// Stands in for the rows; empty for none.
    void setPlaceholder(const QString& text);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    bool viewportEvent(QEvent* event) override;
    void updateGeometries() override;
    void dataChanged(const QModelIndex& first, const QModelIndex& last, const QList<int>& roles) override;

private:
    void fitColumns(int gutter);
    void hover(int row);
    bool isOnPin(QPoint point) const;
    bool pressOnRow(int key, int number);
    void showDetails();

    const TimeAxis& axis_;
    ThreadModel* model_;
    ThreadDelegate* delegate_ = nullptr;
    HeatKey* key_ = nullptr;
    QLabel* placeholder_;
    QTimer stillness_;
    int gutter_ = 0;
    int hoveredRow_ = -1;
};

} // namespace loadline::ui
