#include "ui/timeline/tracks/add_track_dialog.h"

#include "ui/models/tracks/track_model.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"

#include <QCoreApplication>
#include <QDialogButtonBox>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTreeWidget>
#include <QVBoxLayout>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr int meaningLines = 4;

using Metrics = std::set<const Metric*>;

TrackOffer offerOf(const QString& key, const QString& title, const Track* track, const Metrics& recorded)
{
    QStringList ids;
    QStringList meanings;
    bool any = false;
    for (const Metric& each : allMetrics()) {
        if (track != nullptr && each.track == track && each.role == Metric::Role::Line) {
            ids << displayText(each.id.text());
            meanings << ids.last() + QStringLiteral(": ") + catalogueText(each.meaning);
            any = any || recorded.contains(&each);
        }
    }
    return {.key = key,
            .name = title,
            .summary = ids.join(QStringLiteral(", ")),
            .meaning = meanings.join(u'\n'),
            .recorded = any || ids.isEmpty()};
}

TrackOffer offerOf(const Metric& metric, const Metrics& recorded)
{
    const QString meaning = catalogueText(metric.meaning);
    const QString unit = AddTrackDialog::tr("Unit: %1").arg(displayText(symbolOf(metric.unit)));
    return {.key = keyOf(metric),
            .name = displayText(metric.id.text()),
            .summary = meaning,
            .meaning = metric.unit == Unit::One ? meaning : meaning + u'\n' + unit,
            .keywords = catalogueText(metric.label) + u' ' +
                        (metric.track != nullptr ? catalogueText(metric.track->title) : ""),
            .recorded = recorded.contains(&metric)};
}

QString stateText(const TrackOffer& offer)
{
    if (offer.state == TrackOffer::State::Hidden) {
        return AddTrackDialog::tr("hidden");
    }
    if (!offer.recorded) {
        return AddTrackDialog::tr("not in this recording");
    }
    return offer.state == TrackOffer::State::Shown ? AddTrackDialog::tr("shown") : QString();
}

/// 0 if a word is missing; the higher, the more of the match is in the name.
int matchOf(const TrackOffer& offer, const QStringList& words)
{
    const auto allIn = [&](const QString& text) {
        return std::ranges::all_of(words,
                                   [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
    };
    if (offer.name.compare(words.join(u' '), Qt::CaseInsensitive) == 0) {
        return 3;
    }
    return allIn(offer.name) ? 2 : allIn(QStringList{offer.name, offer.meaning, offer.keywords}.join(u' ')) ? 1 : 0;
}

} // namespace

std::vector<TrackOffer> offersFor(const TrackModel& model)
{
    Metrics recorded;
    if (const Directory* directory = model.directory()) {
        for (const auto& [id, series] : directory->series()) {
            recorded.insert(series.metric);
        }
    }
    const QModelIndexList visible = model.visibleTracks();
    std::vector<TrackOffer> offers;
    const auto add = [&](TrackOffer offer) {
        if (std::ranges::count(offers, offer.key, &TrackOffer::key) == 0) {
            offer.state = model.trackLayout().hidden.contains(offer.key) ? TrackOffer::State::Hidden
                          : visible.contains(model.indexOf(offer.key))   ? TrackOffer::State::Shown
                                                                         : TrackOffer::State::Available;
            offers.push_back(std::move(offer));
        }
    };
    for (const auto& plan : model.plans()) {
        if (plan->metric == nullptr && model.trackLayout().hidden.contains(plan->key())) {
            add(offerOf(plan->key(), plan->title, plan->track, recorded));
        }
    }
    for (const bool startsHidden : {true, false}) {
        for (const Track& track : allTracks()) {
            if (track.layout == Track::Layout::Single && track.startsHidden == startsHidden) {
                add(offerOf(keyOf(track), catalogueText(track.title), &track, recorded));
            }
        }
    }
    const Directory none;
    for (const Metric* each : metricsFor(model.directory() != nullptr ? *model.directory() : none)) {
        add(offerOf(*each, recorded));
    }
    std::ranges::stable_partition(
        offers, [](const TrackOffer& offer) { return offer.recorded || offer.state == TrackOffer::State::Hidden; });
    return offers;
}

AddTrackDialog::AddTrackDialog(std::vector<TrackOffer> offers, QWidget* parent)
    : QDialog(parent),
      offers_(std::move(offers)),
      filter_(new QLineEdit),
      list_(new QTreeWidget),
      meaning_(wrappingLabel())
{
    setWindowTitle(tr("Add Track"));
    filter_->setPlaceholderText(tr("Search tracks and metrics by name or meaning"));
    filter_->setAccessibleName(tr("Search"));
    filter_->setClearButtonEnabled(true);
    filter_->installEventFilter(this);
    meaning_->setAlignment(Qt::AlignTop);
    meaning_->setFixedHeight(meaningLines * fontMetrics().lineSpacing());
    fillList();

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    add_ = buttons->addButton(tr("&Add"), QDialogButtonBox::AcceptRole);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(filter_);
    layout->addWidget(list_, 1);
    layout->addWidget(meaning_);
    layout->addWidget(buttons);
    add_->setDefault(true);
    resize(QSize(110 * fontMetrics().horizontalAdvance(u'0'), 32 * fontMetrics().height())
               .boundedTo(parent->window()->size() * 0.9));

    connect(buttons, &QDialogButtonBox::accepted, this, &AddTrackDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(filter_, &QLineEdit::textChanged, this, &AddTrackDialog::applyFilter);
    connect(list_, &QTreeWidget::currentItemChanged, this, &AddTrackDialog::describeCurrent);
    connect(list_, &QTreeWidget::itemDoubleClicked, this, &AddTrackDialog::accept);
    applyFilter();
    filter_->setFocus();
}

void AddTrackDialog::fillList()
{
    list_->setAccessibleName(tr("Tracks and metrics"));
    list_->setHeaderLabels({tr("Track or metric"), tr("What it shows"), tr("State")});
    list_->setRootIsDecorated(false);
    list_->setUniformRowHeights(true);
    list_->setAllColumnsShowFocus(true);
    const QColor dim = Theme::current().dimText;
    for (const TrackOffer& offer : offers_) {
        auto* item = new QTreeWidgetItem(list_, {offer.name, offer.summary, stateText(offer)});
        for (const int column : {NameColumn, SummaryColumn, StateColumn}) {
            item->setToolTip(column, plainToolTip(offer.meaning));
            if (column != NameColumn || !offer.recorded) {
                item->setForeground(column, dim);
            }
        }
    }
    QHeaderView* header = list_->header();
    header->setStretchLastSection(false);
    header->setSectionResizeMode(SummaryColumn, QHeaderView::Stretch);
    const int digit = fontMetrics().horizontalAdvance(u'0');
    header->resizeSection(NameColumn, 28 * digit);
    header->resizeSection(StateColumn, fontMetrics().horizontalAdvance(tr("not in this recording")) + 2 * digit);
}

void AddTrackDialog::applyFilter()
{
    const QStringList words = filter_->text().split(u' ', Qt::SkipEmptyParts);
    QTreeWidgetItem* best = nullptr;
    int bestScore = 0;
    for (int row = 0; const TrackOffer& offer : offers_) {
        QTreeWidgetItem* item = list_->topLevelItem(row++);
        const int match = matchOf(offer, words);
        item->setHidden(match == 0);
        if (const int score = 2 * match + (offer.recorded || words.isEmpty() ? 1 : 0); match > 0 && score > bestScore) {
            best = item;
            bestScore = score;
        }
    }
    list_->setCurrentItem(best);
    describeCurrent();
}

const TrackOffer* AddTrackDialog::current() const
{
    const int row = list_->indexOfTopLevelItem(list_->currentItem());
    return row < 0 || list_->currentItem()->isHidden() ? nullptr : &offers_[static_cast<std::size_t>(row)];
}

void AddTrackDialog::describeCurrent()
{
    const TrackOffer* offer = current();
    add_->setEnabled(offer != nullptr);
    meaning_->setText(offer != nullptr ? offer->meaning.section(u'\n', 0, meaningLines - 1)
                                       : tr("No track or metric has all these words."));
}

void AddTrackDialog::accept()
{
    if (const TrackOffer* offer = current()) {
        const QString key = offer->key;
        QDialog::accept();
        emit chosen(key);
    }
}

/// The arrows go through the list while the search keeps the keyboard.
bool AddTrackDialog::eventFilter(QObject* watched, QEvent* event)
{
    if (watched == filter_ && event->type() == QEvent::KeyPress) {
        const int key = static_cast<QKeyEvent*>(event)->key();
        if (key == Qt::Key_Up || key == Qt::Key_Down || key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
            QCoreApplication::sendEvent(list_, event);
            return true;
        }
    }
    return QDialog::eventFilter(watched, event);
}

} // namespace loadline::ui
