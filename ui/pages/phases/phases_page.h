#pragma once

#include "ui/pages/refresher.h"

#include <QWidget>

class QLabel;

namespace loadline {
struct Phase;
}

namespace loadline::ui {

class FoldedNotes;
class PhaseModel;
class PhaseTable;
class ProcessColors;
class ReportView;
class Spotlight;

/// The phase table of the whole recording. Below it are all figures of the current phase, which no narrow table shows.
class PhasesPage final : public QWidget {
    Q_OBJECT

public:
    /// Both must outlive the page.
    PhasesPage(Spotlight& spotlight, const ProcessColors& colors);

    QAction* const toggle;

    QSize sizeHint() const override { return minimumSizeHint(); } ///< What it shows must not move the pane's edge.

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
