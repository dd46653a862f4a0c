#pragma once

#include "ui/pages/compare/baseline_comparison.h"
#include "ui/pages/page.h"
#include "ui/session/per_host.h"

class QComboBox;
class QLabel;

namespace loadline::ui {

class ReportView;

/// Opens a baseline for the current host, and shows how the run differs from it.
class ComparePage final : public Page {
    Q_OBJECT

public:
    explicit ComparePage(Session& session);

    void openBaseline(const QString& path);
    Placement placement() const override { return {.fileMenu = {open_, remove_}, .viewMenu = {toggle}}; }
    QSize sizeHint() const override;

private:
    void layOut();
    void askForFile();
    void chooseReporting() const;
    void showState();
    void showAlignments() const;
    void copyText() const;

    const Session& session_;
    PerHost<BaselineComparison> comparisons_;
    QAction* open_;
    QAction* remove_;
    QAction* copy_;
    QLabel* hint_;
    QLabel* progress_;
    QLabel* error_;
    QWidget* body_;
    QLabel* title_;
    QComboBox* alignment_;
    ReportView* view_;
    QLabel* remarks_;
};

} // namespace loadline::ui
