#pragma once

#include <QTableView>

class QSortFilterProxyModel;

namespace loadline::ui {

class PhaseModel;

/// The phases' names stay in place while their figures scroll sideways. A heading sorts.
class PhaseTable final : public QTableView {
    Q_OBJECT

public:
    explicit PhaseTable(PhaseModel& model);

    /// The current row's place in the model, or -1.
    int currentPhase() const;
    /// In the order shown, with columns that line up in a font of fixed width.
    QString text() const;

signals:
    /// The current row, by a click or by Enter.
    void chosen();

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void fitColumns();

    QSortFilterProxyModel* sorted_;
};

} // namespace loadline::ui
