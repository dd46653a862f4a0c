#pragma once

#include "ui/pages/refresher.h"

#include <QComboBox>

namespace loadline::ui {

class Session;

/// Chooses what to analyse. It goes to the selection when the user makes one, and back when that is cleared.
class ScopeBox final : public QComboBox {
    Q_OBJECT

public:
    enum Scope { InView, Selection, Whole };

    explicit ScopeBox(const Session& session);

    Refresher::Question question() const;

signals:
    /// By a choice here, or by a change of the selection.
    void chosen();

private:
    void offerSelection();

    const Session& session_;
    int usual_ = Whole; ///< The scope while nothing is selected.
};

} // namespace loadline::ui
