#pragma once

#include "ui/pages/page.h"
#include "ui/pages/refresher.h"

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
class Session;

/// What held the job back in the chosen scope, on every host. The list holds still while a finding's evidence is being
/// looked at.
class FindingsPage final : public Page {
    Q_OBJECT

public:
    explicit FindingsPage(Session& session);

    Placement placement() const override { return {.viewMenu = {toggle}, .toolbar = {toggle}}; }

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

    Session& session_;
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
