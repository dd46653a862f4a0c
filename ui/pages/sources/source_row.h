#pragma once

#include "core/model/source.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QToolButton;

namespace loadline::ui {

/// One source in the Sources view: a switch, whether it works, and if not why and what to do.
class SourceRow final : public QWidget {
    Q_OBJECT

public:
    /// Without `steering` it only tells.
    SourceRow(const std::string& id, bool steering, QWidget* parent = nullptr);

    /// For the DRAM source of this machine.
    void addDramButtons();
    void present(const SourceStatus& status);

signals:
    void switched(bool on);
    void enablingRequested();
    void peakRequested();

private:
    static QString titleOf(const std::string& id);
    static QString verdictOf(const SourceStatus& status);

    QCheckBox* switch_;
    QLabel* verdict_;
    QLabel* detail_;
    QLabel* remedy_;
    QToolButton* enable_ = nullptr; ///< These two are only in the DRAM source's row.
    QToolButton* peak_ = nullptr;
    std::optional<SourceStatus> shown_;
};

/// How far the text of a tick box lies from its left edge.
int textIndentOf(const QCheckBox& box);

} // namespace loadline::ui
