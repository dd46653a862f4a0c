#pragma once

#include <QWidget>

#include <vector>

class QLabel;
class QToolButton;

namespace loadline::ui {

/// What is missing and why, under a title that unfolds it. Hidden while nothing is.
class FoldedNotes final : public QWidget {
public:
    struct Note {
        QString subject;
        QString reason;
    };

    explicit FoldedNotes(QString title);

    /// Subjects with the same reason are told together.
    void setNotes(const std::vector<Note>& notes);
    /// With the title, folded or not. Empty if there are no notes.
    QString text() const;

private:
    QString title_;
    QToolButton* fold_;
    QLabel* notes_;
};

} // namespace loadline::ui
