#pragma once

#include "core/analysis/findings/finding.h"

#include <QAbstractButton>

class QGridLayout;
class QLabel;

namespace loadline::ui {

/// One finding, as a button.
class FindingCard final : public QAbstractButton {
    Q_OBJECT

public:
    FindingCard();

    /// `host` is plain text, and empty in a window of one host.
    void present(const Finding& finding, const QString& host = {});
    const Finding& finding() const { return finding_; }
    /// Marks it as the one whose evidence is on the timeline.
    void setMarked(bool marked);
    QString plainText() const;

protected:
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void addNumberRow();

    Finding finding_;
    QLabel* summary_;
    QLabel* when_;
    QGridLayout* grid_;
    std::vector<std::pair<QLabel*, QLabel*>> numbers_; ///< Label and value. Spare ones are hidden.
    QLabel* advice_;
    bool marked_ = false;
};

} // namespace loadline::ui
