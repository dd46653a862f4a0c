#include "ui/pages/findings/findings_page.h"

#include "core/analysis/findings/analyzer.h"
#include "ui/feeds/feed.h"
#include "ui/pages/findings/finding_card.h"
#include "ui/pages/findings/scope_box.h"
#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/widgets/folded_notes.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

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
constexpr std::chrono::seconds minData{5};

/// For when nothing was found.
QString verdictOn(TimeRange range, const std::vector<Host*>& hosts)
{
    if (range.length() < minData) {
        return FindingsPage::tr("Too short to tell: the rules need 5 s of readings.");
    }
    const bool watching = std::ranges::any_of(hosts, [](const Host* host) {
        return std::ranges::any_of(host->snapshot()->directory()->processes(),
                                   [](const auto& entry) { return entry.second.watched; });
    });
    return watching ? FindingsPage::tr("Nothing stands out.")
                    : FindingsPage::tr("Nothing stands out, but most rules need a watched process, and there is none.");
}

/// Runs the rules on one host's stored samples, as `report` does, so that no answer depends on what memory holds. It
/// goes on from where it was, so a growing recording is read once. Use it from one thread at a time.
class FindingsReader {
public:
    /// None if it was stopped. Throws Failure if the samples cannot be read.
    std::optional<Findings> read(const Recording& recording, const Feed::Replay& replay, TimeRange range,
                                 const std::stop_token& stop);

private:
    Recording recording_;
    std::unique_ptr<Analyzer> analyzer_;
    Nanoseconds from_{};
    Nanoseconds next_{}; ///< Earlier frames have been read.
};

std::optional<Findings> FindingsReader::read(const Recording& recording, const Feed::Replay& replay, TimeRange range,
                                             const std::stop_token& stop)
{
    constexpr std::chrono::microseconds resolution{1}; // Of a frame's time.
    if (!analyzer_ || recording != recording_ || range.from != from_ || range.to + resolution < next_) {
        recording_ = recording;
        analyzer_ = std::make_unique<Analyzer>(recording, range.from);
        from_ = next_ = range.from;
    }
    if (next_ <= range.to) {
        const auto source = replay(next_);
        for (FramePtr frame = source->next(); frame && frame->time <= range.to; frame = source->next()) {
            if (stop.stop_requested()) {
                return std::nullopt;
            }
            analyzer_->append(*frame);
            next_ = std::max(next_, frame->time + resolution);
        }
    }
    return analyzer_->findings();
}

/// Each host's readers. That of the whole recording outlasts a look at a part.
struct HostReaders {
    FindingsReader whole;
    FindingsReader part;
};

std::vector<Findings> findOnEachHost(std::vector<HostReaders>& readers, const Refresher::Question& question,
                                     const std::stop_token& stop)
{
    readers.resize(question.hosts.size());
    std::vector<Findings> findings;
    for (std::size_t number = 0; number < readers.size(); ++number) {
        const Snapshot& host = *question.hosts[number];
        const auto [first, last] = host.extent();
        const TimeRange range{std::clamp(question.range.from, first, last), std::clamp(question.range.to, first, last)};
        FindingsReader& reader = range == host.extent() ? readers[number].whole : readers[number].part;
        findings.push_back(reader.read(host.recording(), question.replays[number], range, stop).value_or(Findings()));
    }
    return findings;
}

/// `asked`, less what the hosts have not stored.
TimeRange examinedPart(TimeRange asked, const std::vector<Findings>& findings)
{
    Nanoseconds end = asked.from;
    for (const Findings& host : findings) {
        end = std::max(end, host.examined.to);
    }
    return {asked.from, end};
}

/// One note for each rule and reason. It names the hosts, unless it holds for all.
std::vector<FoldedNotes::Note> notesOn(const std::vector<Findings>& findings, const std::vector<Host*>& hosts)
{
    std::vector<std::pair<const Unchecked*, QStringList>> rules;
    for (std::size_t number = 0; number < findings.size(); ++number) {
        for (const Unchecked& rule : findings[number].unchecked) {
            const auto same = std::ranges::find_if(rules, [&rule](const auto& each) {
                return each.first->id == rule.id && each.first->reason == rule.reason;
            });
            (same != rules.end() ? *same : rules.emplace_back(&rule, QStringList())).second << hosts.at(number)->name();
        }
    }
    std::vector<FoldedNotes::Note> notes;
    for (const auto& [rule, names] : rules) {
        const QString reason = sentence(rule->reason);
        notes.push_back({displayText(rule->id), names.size() >= std::ssize(hosts)
                                                    ? reason
                                                    : FindingsPage::tr("On %1: %2").arg(names.join(u", "), reason)});
    }
    return notes;
}

} // namespace

FindingsPage::FindingsPage(Session& session)
    : Page(makeAction(session, "findings", tr("Findin&gs"), tr("F4"),
                      tr("Say what holds the job back, and what to try next"))),
      session_(session),
      scope_(new ScopeBox(session)),
      update_(new QToolButton),
      copy_(new QToolButton),
      examined_(wrappingLabel()),
      verdict_(wrappingLabel()),
      list_(new QVBoxLayout),
      unchecked_(new FoldedNotes(tr("Could not be checked"))),
      refresher_(
          *this, [this] { return held_ ? Refresher::Question() : scope_->question(); },
          [this, readers = std::make_shared<std::vector<HostReaders>>()](
              const Refresher::Question& question, const std::stop_token& stop) -> Refresher::Delivery {
              return [this, findings = findOnEachHost(*readers, question, stop), range = question.range] {
                  showFindings(findings, examinedPart(range, findings));
              };
          })
{
    layOut();
    showMessage(tr("Examining…"));

    const auto release = [this] { hold(nullptr); };
    connect(scope_, &ScopeBox::chosen, this, release);
    connect(scope_, &ScopeBox::chosen, this, [this] { examined_->setText(tr("Examining…")); });
    connect(update_, &QToolButton::clicked, this, release);
    connect(copy_, &QToolButton::clicked, this, &FindingsPage::copyText);
    connect(&session, &Session::redrawn, this, &FindingsPage::followView);
    connect(&session, &Session::hostsChanged, this, [this] {
        hold(nullptr); // That drops an answer about the hosts as they were.
        showMessage(tr("Examining…"));
    });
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
    QVBoxLayout* scrolled = flushColumn(content);
    scrolled->addWidget(verdict_);
    scrolled->addLayout(list_);
    scrolled->addWidget(unchecked_);
    scrolled->addStretch();
    auto* area = new QScrollArea;
    scrollVertically(*area, content);

    QVBoxLayout* column = flushColumn(this);
    column->addLayout(top);
    column->addWidget(area, 1);
}

void FindingsPage::followView()
{
    const bool live = session_.axis().live();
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

void FindingsPage::keepCards(std::size_t count)
{
    // Cards are kept, so that the focus and the scrolling outlast an update.
    for (; cards_.size() > count; cards_.pop_back()) {
        delete cards_.back();
    }
    while (cards_.size() < count) {
        auto* card = new FindingCard;
        list_->addWidget(card);
        setTabOrder(cards_.empty() ? static_cast<QWidget*>(copy_) : cards_.back(), card);
        connect(card, &FindingCard::clicked, this, [this, card] { showEvidence(*card); });
        cards_.push_back(card);
    }
}

void FindingsPage::showFindings(const std::vector<Findings>& findings, TimeRange range)
{
    const std::vector<Host*> hosts = session_.hosts();
    std::vector<const Finding*> found;
    hostsOfCards_.clear();
    for (std::size_t number = 0; number < findings.size(); ++number) {
        for (const Finding& finding : findings[number].found) {
            found.push_back(&finding);
            hostsOfCards_.push_back(hosts.at(number));
        }
    }
    keepCards(found.size());
    for (std::size_t number = 0; number < found.size(); ++number) {
        cards_[number]->present(*found[number], hosts.size() > 1 ? hostsOfCards_[number]->name() : QString());
    }
    unchecked_->setNotes(notesOn(findings, hosts));
    examined_->setText(rangeText(range));
    verdict_->setText(verdictOn(range, hosts));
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
    // First the longest episode, then one after the other.
    const std::vector<TimeRange>& episodes = card.finding().ranges;
    const auto selected = std::ranges::find(episodes, session_.axis().selection().value_or(TimeRange()));
    const TimeRange episode = selected == episodes.end()              ? card.finding().range
                              : std::next(selected) == episodes.end() ? episodes.front()
                                                                      : *std::next(selected);
    hold(&card);
    session_.setCurrent(**(hostsOfCards_.begin() + (std::ranges::find(cards_, &card) - cards_.begin())));
    std::vector<SeriesId> series;
    for (const Evidence& evidence : card.finding().evidence) {
        series.insert(series.end(), evidence.series.begin(), evidence.series.end());
    }
    session_.reveal(episode, series);
}

void FindingsPage::copyText() const
{
    const std::vector<Host*> hosts = session_.hosts();
    const QString title = hosts.size() > 1 ? tr("%1 hosts").arg(hosts.size()) : hosts.front()->feed().title();
    QStringList paragraphs{tr("%1: findings from %2").arg(title, examined_->text())};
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
