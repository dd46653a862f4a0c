#pragma once

#include "ui/pages/refresher.h"

#include <QWidget>

class QLabel;
class QToolButton;
class QVBoxLayout;

namespace loadline {
struct Findings;
}

namespace loadline::ui {

class FindingCard;
class FoldedNotes;
class Host;
class ScopeBox;
class Spotlight;

/// What held the job back in the chosen scope, on every host. The list holds still while a finding's evidence is being
/// looked at.
class FindingsPage final : public QWidget {
    Q_OBJECT

public:
    /// `spotlight` must outlive the page.
    explicit FindingsPage(Spotlight& spotlight);

    QAction* const toggle;

    QSize sizeHint() const override { return minimumSizeHint(); } ///< What it shows must not move the pane's edge.

private:
    void layOut();
    void followView();
    void hold(const FindingCard* shown);
    /// `findings` has one entry for each host, or none.
    void showFindings(const std::vector<Findings>& findings, TimeRange range);
    void keepCards(std::size_t count);
    void showMessage(const QString& verdict);
    void showEvidence(const FindingCard& card);
    void copyText() const;

    Spotlight& spotlight_;
    ScopeBox* scope_;
    QToolButton* update_;
    QToolButton* copy_;
    QLabel* examined_;
    QLabel* verdict_;
    QVBoxLayout* list_;
    std::vector<FindingCard*> cards_;
    std::vector<Host*> hostsOfCards_;
    FoldedNotes* unchecked_;
    bool held_ = false;
    bool wasLive_ = true;
    Refresher refresher_;
};

} // namespace loadline::ui
