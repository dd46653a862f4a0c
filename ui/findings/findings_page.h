#pragma once

#include "ui/findings/refresher.h"

#include <QWidget>

class QLabel;
class QToolButton;
class QVBoxLayout;

namespace loadline {
struct Findings;
}

namespace loadline::ui {

class Feed;
class FindingCard;
class FoldedNotes;
class ScopeBox;
class Spotlight;

/// What held the job back in the chosen scope. The list holds still while a finding's evidence is being looked at.
class FindingsPage final : public QWidget {
    Q_OBJECT

public:
    /// Both must outlive the page.
    FindingsPage(const Feed& feed, Spotlight& spotlight);

    QAction* const toggle;

    QSize sizeHint() const override { return minimumSizeHint(); } ///< What it shows must not move the pane's edge.

private:
    void layOut();
    void followView();
    void hold(const FindingCard* shown);
    void showFindings(const Findings& findings, TimeRange range);
    void showMessage(const QString& verdict);
    void showEvidence(const FindingCard& card);
    void copyText() const;

    const Feed& feed_;
    Spotlight& spotlight_;
    ScopeBox* scope_;
    QToolButton* update_;
    QToolButton* copy_;
    QLabel* examined_;
    QLabel* verdict_;
    QVBoxLayout* list_;
    std::vector<FindingCard*> cards_;
    FoldedNotes* unchecked_;
    bool held_ = false;
    bool wasLive_ = true;
    Refresher refresher_;
};

} // namespace loadline::ui
