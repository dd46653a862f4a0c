#pragma once

#include <QDialog>

#include <vector>

class QLabel;
class QLineEdit;
class QPushButton;
class QTreeWidget;

namespace loadline::ui {

class TrackModel;

/// A track or a metric that the user can put on the timeline.
struct TrackOffer {
    enum class State : std::uint8_t { Hidden, Available, Shown };

    QString key;
    QString name;
    QString summary; ///< One line.
    QString meaning;
    QString keywords; ///< More words by which it is found.
    State state = State::Available;
    bool recorded = true;
};

/// The tracks that the user has hidden, the catalogue's other tracks, and then every metric.
std::vector<TrackOffer> offersFor(const TrackModel& model);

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
