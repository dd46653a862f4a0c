#pragma once

#include "ui/models/tracks/track_offers.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QPushButton;
class QTreeWidget;

namespace loadline::ui {

/// A searchable list of tracks and metrics, from which one is chosen.
class AddTrackDialog final : public QDialog {
    Q_OBJECT

public:
    enum Column { NameColumn, SummaryColumn, StateColumn };

    AddTrackDialog(std::vector<TrackOffer> offers, QWidget* parent);

    void accept() override;

signals:
    void chosen(const QString& key);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fillList();
    void applyFilter();
    void describeCurrent();
    const TrackOffer* current() const;

    std::vector<TrackOffer> offers_; ///< One for each row.
    QLineEdit* filter_;
    QTreeWidget* list_;
    QLabel* meaning_;
    QPushButton* add_ = nullptr;
};

} // namespace loadline::ui
