#pragma once

#include "ui/pages/page.h"
#include "ui/pages/refresher.h"

class QLabel;

namespace loadline {
struct Phase;
}

namespace loadline::ui {

class FoldedNotes;
class PhaseModel;
class PhaseTable;
class ReportView;
class Session;

/// The phase table of the whole recording. Below it are all figures of the current phase, which no narrow table shows.
class PhasesPage final : public Page {
    Q_OBJECT

public:
    explicit PhasesPage(Session& session);

private:
    void layOut();
    void showPhases(std::vector<Phase> phases);
    void showCurrent();
    void copyText() const;

    PhaseModel* model_;
    QLabel* hint_;
    QWidget* body_;
    QLabel* count_;
    PhaseTable* table_;
    ReportView* current_;
    FoldedNotes* leftOut_;
    Refresher refresher_;
};

} // namespace loadline::ui
