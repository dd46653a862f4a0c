#pragma once

#include "ui/models/report_model.h"

#include <QTreeView>

#include <map>

namespace loadline::ui {

class Session;

/// Sections that fold. A name has all the room that its row's figures leave, or a line of its own if that is little.
class ReportView final : public QTreeView {
public:
    /// Processes have the colours of the current host of `session`, which must outlive the view.
    explicit ReportView(const Session& session, QWidget* parent = nullptr);

    /// Keeps the folds, the current row and the scrolling. `allOpen` sets the folds aside, as for a filter's matches.
    void present(ReportPtr report, bool allOpen);
    const Report& report() const { return model_->report(); }

    int heightOf(const QModelIndex& index) const;
    QSize sizeHint() const override;
    QSize minimumSizeHint() const override;

protected:
    void drawRow(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    void resizeEvent(QResizeEvent* event) override;

private:
    /// What goes on a second line, for lack of room.
    enum class Wrap : std::uint8_t { None, Coverage, Figures };

    int unit() const;
    int idealFigureWidth() const;
    Wrap wrapOf(const QModelIndex& index) const;
    void drawTitle(QPainter& painter, QRect room, const QModelIndex& index) const;
    void drawName(QPainter& painter, QRect room, const Report::Row& row, Wrap wrap) const;

    const Session& session_;
    ReportModel* model_;
    std::map<QString, bool> opened_; ///< The user's choices, by title.
    bool remembering_ = false;
};

} // namespace loadline::ui
