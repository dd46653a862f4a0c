#include "ui/pages/selection/inspector.h"

#include "core/analysis/range_statistics.h"
#include "ui/pages/report_view.h"
#include "ui/pages/selection/range_report.h"
#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QStyleHints>
#include <QToolButton>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

constexpr auto periodWhileDragging = 60ms;
/// Top consumers are read once a second, so their samples of the present come this much later.
constexpr auto lateness = 2s;

} // namespace

Inspector::Inspector(Session& session)
    : Page(makeAction(session, "inspector", tr("I&nspector"), tr("F8"),
                      tr("Show the figures of the selection, or who was busy at the pinned instant"))),
      copy(makeAction(*this, "copyFigures", tr("&Copy Inspector's Figures"), tr("Ctrl+Shift+C"),
                      tr("Copy all rows that match the filter, as text"))),
      session_(session),
      axis_(session.axis()),
      hint_(wrappingLabel(tr("Click a chart, or drag on the ruler."))),
      body_(new QWidget),
      title_(plainLabel()),
      times_(wrappingLabel()),
      filter_(new QLineEdit),
      view_(new ReportView(session)),
      status_(wrappingLabel())
{
    copy->setIconText(tr("Copy"));
    layOut();
    showSubject();

    settling_.setSingleShot(true);
    lateSamples_.setSingleShot(true);
    connect(&settling_, &QTimer::timeout, this, &Inspector::settle);
    connect(&lateSamples_, &QTimer::timeout, this, [this] { load(false, true); });
    connect(&axis_, &TimeAxis::selectionChanged, this, &Inspector::noteChange);
    connect(&axis_, &TimeAxis::pinChanged, this, &Inspector::noteChange);
    connect(copy, &QAction::triggered, this, &Inspector::copyText);
    connect(filter_, &QLineEdit::textChanged, this, &Inspector::showRows);
    connect(&session, &Session::currentChanged, this, [this] {
        shown_.reset();
        forgetSubject();
        noteChange();
    });
    connect(&runner_, &JobRunner::failed, this, [this](const std::string& cause) {
        progress_ = tr("Estimates, since the original samples cannot be read. %1").arg(sentence(cause));
        showRows();
    });
}

Page::Placement Inspector::placement() const
{
    return {.viewMenu = {toggle, copy}, .toolbar = {toggle}, .firstTab = true, .reopens = true};
}

void Inspector::layOut()
{
    setAccessibleName(tr("Inspector"));
    hint_->setObjectName("inspectorHint");
    hint_->setAlignment(Qt::AlignCenter);
    title_->setObjectName("inspectorTitle");
    title_->setFont(scaledFont(1.1, QFont::Bold));
    title_->setMinimumWidth(1);
    times_->setFont(smallFont());
    status_->setObjectName("inspectorStatus");
    status_->setFont(smallFont());
    filter_->setObjectName("inspectorFilter");
    filter_->setPlaceholderText(tr("Filter"));
    filter_->setAccessibleName(tr("Filter the figures"));
    filter_->setClearButtonEnabled(true);
    view_->setObjectName("inspectorRows");
    view_->setAccessibleName(tr("Figures"));
    for (QLabel* label : {hint_, times_, status_}) {
        label->setForegroundRole(QPalette::WindowText);
        followTheme(*label, QPalette::WindowText, &Theme::dimText);
    }

    auto* copyButton = new QToolButton;
    copyButton->setDefaultAction(copy);
    auto* exportButton = new QToolButton;
    exportButton->setText(tr("Export…"));
    exportButton->setToolTip(tr("Write the selection's readings to a file"));
    const QAction* exportData = session_.actions().exportData;
    connect(exportButton, &QToolButton::clicked, exportData, &QAction::trigger);
    connect(exportData, &QAction::enabledChanged, exportButton, &QWidget::setEnabled);
    export_ = exportButton;

    const int margin = fontMetrics().height() * 2 / 3;
    auto* tools = new QHBoxLayout;
    tools->addWidget(filter_, 1);
    tools->addWidget(copyButton);
    tools->addWidget(exportButton);
    auto* top = new QVBoxLayout;
    top->setContentsMargins(margin, margin, margin, margin / 2);
    top->setSpacing(margin / 3);
    top->addWidget(title_);
    top->addWidget(times_);
    top->addLayout(tools);
    status_->setContentsMargins(margin, margin / 2, margin, margin / 2);
    QVBoxLayout* column = flushColumn(body_);
    column->addLayout(top);
    column->addWidget(view_, 1);
    column->addWidget(status_);

    auto* outer = new QVBoxLayout(this);
    outer->setContentsMargins({});
    outer->addWidget(hint_);
    outer->addWidget(body_);
    setTabOrder(filter_, copyButton);
    setTabOrder(copyButton, exportButton);
    setTabOrder(exportButton, view_);
}

QSize Inspector::sizeHint() const
{
    return view_->sizeHint(); // What it shows must not move the pane's edge, and the plots with it.
}

void Inspector::showEvent(QShowEvent* event)
{
    QWidget::showEvent(event);
    settling_.start(0ms);
}

std::optional<TimeRange> Inspector::subject() const
{
    if (axis_.selection()) {
        return axis_.selection();
    }
    return axis_.pinned() ? std::optional(rangeAt(*axis_.pinned())) : std::nullopt;
}

void Inspector::noteChange()
{
    if (!settling_.isActive()) {
        settling_.start(periodWhileDragging);
    }
}

void Inspector::forgetSubject()
{
    askedExactly_ = false;
    lateSamples_.stop();
    runner_.cancel();
    showSubject();
}

void Inspector::settle()
{
    // Opening narrows the plots, which would move the time under a pointer that is still dragging.
    const bool dragging = QGuiApplication::mouseButtons().testFlag(Qt::LeftButton);
    if (dragging) {
        settling_.start(periodWhileDragging);
    }
    const auto range = axis_.snapshot() ? subject() : std::nullopt;
    const bool changed = std::exchange(shown_, range) != range;
    if (changed) {
        forgetSubject();
    }
    if (offered_ != shown_) {
        offered_.reset();
    }
    if (!shown_ || askedExactly_) {
        return;
    }
    if (changed && !axis_.selection() && !toggle->isChecked()) {
        // The click that pinned may be the first of two, and the second must find the plots where they were.
        settling_.start(QGuiApplication::styleHints()->mouseDoubleClickInterval());
        return;
    }
    if (!dragging && !std::exchange(offered_, shown_)) {
        emit wanted();
    }
    if (!toggle->isChecked() || (dragging && !changed)) {
        return;
    }
    askedExactly_ = !dragging;
    load(true, askedExactly_);
    const bool atPresent = session_.live() && axis_.snapshot()->extent().to < shown_->to + lateness;
    if (askedExactly_ && atPresent && shown_->length() < 1min) {
        lateSamples_.start(lateness);
    }
}

/// First an `estimate` from the snapshot, then `exact` figures from the original samples.
void Inspector::load(bool estimate, bool exact)
{
    const FrameOpener replay = exact ? session_.current().feed().replay() : FrameOpener();
    runner_.replace(
        [this, estimate, replay, snapshot = axis_.snapshot(), range = *shown_](const JobRunner::Context& job) {
            const auto deliver = [&](const std::optional<RangeStatistics>& statistics, bool measured) {
                if (statistics) {
                    const auto report = std::make_shared<const Report>(reportOf(*statistics, *snapshot->directory()));
                    job.deliver([this, report, measured] { showReport(report, measured); });
                }
            };
            if (estimate) {
                deliver(estimateRange(*snapshot, range, job.stop), false);
            }
            if (replay && !job.stop.stop_requested()) {
                deliver(measureRange(replay, range, job.stop), true);
            }
        });
}

void Inspector::showSubject()
{
    hint_->setVisible(!shown_);
    body_->setVisible(shown_.has_value());
    copy->setEnabled(false);
    if (!shown_ || !isVisible()) {
        report_.reset();
    }
    progress_ = tr("Reading…");
    showRows();
    if (!shown_) {
        return;
    }
    const WallTime start = session_.current().feed().recording().start;
    const bool fine = shown_->length() < 1min;
    const QString end = stopwatchText(shown_->to, fine ? 2 : 0);
    export_->setVisible(axis_.selection().has_value());
    if (axis_.selection()) {
        title_->setText(tr("Selection: %1").arg(durationText(shown_->length())));
        times_->setText(
            tr("From %1 · %2 to %3 elapsed")
                .arg(dateText(start + shown_->from, u"HH:mm:ss"), stopwatchText(shown_->from, fine ? 2 : 0), end));
    } else {
        title_->setText(tr("At %1").arg(dateText(start + shown_->to, u"HH:mm:ss.zzz")));
        times_->setText(tr("%1 elapsed").arg(end));
    }
}

void Inspector::showReport(const ReportPtr& report, bool exact)
{
    report_ = report;
    progress_ = exact ? QString() : tr("Estimates, until the original samples are read…");
    copy->setEnabled(true);
    showRows();
}

void Inspector::showRows()
{
    const ReportPtr all = report_ ? report_ : std::make_shared<const Report>();
    const bool filtering = !filter_->text().trimmed().isEmpty();
    view_->present(filtering ? std::make_shared<const Report>(filtered(*all, filter_->text())) : all, filtering);
    QStringList lines = all->remarks;
    if (!progress_.isEmpty()) {
        lines.prepend(progress_);
    }
    if (view_->report().sections.empty() && !all->sections.empty()) {
        lines.prepend(tr("No row matches the filter."));
    }
    status_->setText(lines.join(u'\n'));
    status_->setVisible(!lines.isEmpty());
}

void Inspector::copyText() const
{
    QStringList lines{session_.current().feed().title(), title_->text(), times_->text(), progress_};
    lines.removeAll(QString());
    QGuiApplication::clipboard()->setText(lines.join(u'\n') + u'\n' + textOf(view_->report()));
}

} // namespace loadline::ui
