#include "ui/findings/findings_page.h"

#include "ui/desktop/follow_theme.h"
#include "ui/feeds/feed.h"
#include "ui/findings/finding_card.h"
#include "ui/findings/folded_notes.h"
#include "ui/findings/scope_box.h"
#include "ui/findings/spotlight.h"
#include "ui/panels/labels.h"
#include "ui/theme/text.h"
#include "ui/timeline/time_axis.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QScrollArea>
#include <QToolButton>

#include <algorithm>

namespace loadline::ui {
namespace {

/// No rule answers from less.
constexpr std::chrono::seconds leastData{5};

/// For when nothing was found.
QString verdictOn(TimeRange range, const Snapshot* snapshot)
{
    if (snapshot == nullptr || range.length() < leastData) {
        return FindingsPage::tr("Too short to tell: the rules need 5 s of readings.");
    }
    const bool watching =
        std::ranges::any_of(snapshot->directory()->processes(), [](const auto& entry) { return entry.second.watched; });
    return watching ? FindingsPage::tr("Nothing stands out.")
                    : FindingsPage::tr("Nothing stands out, but most rules need a watched process, and there is none.");
}

} // namespace

FindingsPage::FindingsPage(const Feed& feed, Spotlight& spotlight)
    : toggle(new QAction(tr("Findin&gs"), this)),
      feed_(feed),
      spotlight_(spotlight),
      scope_(new ScopeBox(spotlight, feed.abilities().live ? ScopeBox::InView : ScopeBox::Whole)),
      update_(new QToolButton),
      copy_(new QToolButton),
      examined_(wrappingLabel()),
      verdict_(wrappingLabel()),
      list_(new QVBoxLayout),
      unchecked_(new FoldedNotes(tr("Could not be checked"))),
      refresher_(
          *this, [this] { return held_ ? Refresher::Question() : scope_->question(); },
          [this](const Refresher::Question& question, const std::stop_token& stop) -> Refresher::Delivery {
              Findings findings = findIn(*question.snapshot, question.range, stop).value_or(Findings());
              return [this, findings = std::move(findings), range = question.range] { showFindings(findings, range); };
          })
{
    toggle->setObjectName("findings");
    toggle->setShortcut(tr("F4"));
    toggle->setToolTip(tr("Say what holds the job back, and what to try next (F4)"));
    layOut();
    showMessage(tr("Examining…"));

    const auto release = [this] { hold(nullptr); };
    connect(scope_, &ScopeBox::chosen, this, release);
    connect(update_, &QToolButton::clicked, this, release);
    connect(copy_, &QToolButton::clicked, this, &FindingsPage::copyText);
    connect(&spotlight, &Spotlight::changed, this, &FindingsPage::followView);
    connect(&refresher_, &Refresher::failed, this,
            [this](const QString& cause) { showMessage(tr("The rules could not be run. %1").arg(cause)); });
}

void FindingsPage::layOut()
{
    setAccessibleName(tr("Findings"));
    const int margin = fontMetrics().height() * 2 / 3;
    update_->setObjectName("updateFindings");
    update_->setText(tr("Update"));
    update_->setToolTip(tr("The list holds still while you look at the evidence. Let it follow again"));
    update_->hide();
    copy_->setObjectName("copyFindings");
    copy_->setText(tr("Copy"));
    copy_->setToolTip(tr("Copy the findings, as text"));
    examined_->setObjectName("findingsRange");
    examined_->setFont(smallFont());
    examined_->setForegroundRole(QPalette::WindowText);
    followTheme(*examined_, QPalette::WindowText, &Theme::dimText);
    verdict_->setObjectName("findingsVerdict");
    verdict_->setMargin(margin);

    auto* tools = new QHBoxLayout;
    tools->addWidget(scope_, 1);
    tools->addWidget(update_);
    tools->addWidget(copy_);
    auto* top = new QVBoxLayout;
    top->setContentsMargins(margin, margin, margin, margin / 2);
    top->setSpacing(margin / 2);
    top->addLayout(tools);
    top->addWidget(examined_);

    auto* content = new QWidget;
    auto* scrolled = new QVBoxLayout(content);
    scrolled->setContentsMargins({});
    scrolled->setSpacing(0);
    scrolled->addWidget(verdict_);
    scrolled->addLayout(list_);
    scrolled->addWidget(unchecked_);
    scrolled->addStretch();
    auto* area = new QScrollArea;
    area->setWidget(content);
    content->setBackgroundRole(QPalette::Base);
    area->setWidgetResizable(true);
    area->setFrameShape(QFrame::NoFrame);
    area->setFocusPolicy(Qt::NoFocus);
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(top);
    column->addWidget(area, 1);
}

void FindingsPage::followView()
{
    const bool live = spotlight_.axis().live();
    if (!std::exchange(wasLive_, live) && live && held_) {
        hold(nullptr);
    }
    refresher_.update();
}

void FindingsPage::hold(const FindingCard* shown)
{
    held_ = shown != nullptr;
    update_->setVisible(held_);
    for (FindingCard* card : cards_) {
        card->setMarked(card == shown);
    }
    refresher_.restart();
}

void FindingsPage::showFindings(const Findings& findings, TimeRange range)
{
    // Cards are kept, so that the focus and the scrolling outlast an update.
    for (; cards_.size() > findings.found.size(); cards_.pop_back()) {
        delete cards_.back();
    }
    while (cards_.size() < findings.found.size()) {
        auto* card = new FindingCard;
        list_->addWidget(card);
        setTabOrder(cards_.empty() ? static_cast<QWidget*>(copy_) : cards_.back(), card);
        connect(card, &FindingCard::clicked, this, [this, card] { showEvidence(*card); });
        cards_.push_back(card);
    }
    for (std::size_t number = 0; number < cards_.size(); ++number) {
        cards_[number]->present(findings.found[number]);
    }
    std::vector<FoldedNotes::Note> notes;
    notes.reserve(findings.unchecked.size());
    for (const Unchecked& rule : findings.unchecked) {
        notes.push_back({displayText(rule.id), sentence(rule.reason)});
    }
    unchecked_->setNotes(notes);
    examined_->setText(rangeText(range));
    verdict_->setText(verdictOn(range, spotlight_.newest().get()));
    verdict_->setVisible(cards_.empty());
    copy_->setEnabled(true);
}

void FindingsPage::showMessage(const QString& verdict)
{
    showFindings({}, {});
    examined_->clear();
    verdict_->setText(verdict);
    copy_->setEnabled(false);
}

void FindingsPage::showEvidence(const FindingCard& card)
{
    hold(&card);
    std::vector<SeriesId> series;
    for (const Evidence& evidence : card.finding().evidence) {
        series.insert(series.end(), evidence.series.begin(), evidence.series.end());
    }
    spotlight_.show(card.finding().range, series);
}

void FindingsPage::copyText() const
{
    QStringList paragraphs{tr("%1: findings from %2").arg(feed_.title(), examined_->text())};
    if (cards_.empty()) {
        paragraphs << verdict_->text();
    }
    for (const FindingCard* card : cards_) {
        paragraphs << card->plainText();
    }
    paragraphs << unchecked_->text();
    QGuiApplication::clipboard()->setText(paragraphs.join(QStringLiteral("\n\n")).trimmed() + u'\n');
}

} // namespace loadline::ui
