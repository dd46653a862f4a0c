#include "ui/pages/selection/inspector.h"

#include "core/model/units.h"
#include "ui/feeds/feed.h"
#include "ui/pages/report_view.h"
#include "ui/pages/selection/report_loader.h"
#include "ui/session/time_axis.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QDateTime>
#include <QGuiApplication>
#include <QLabel>
#include <QLineEdit>
#include <QStyleHints>
#include <QToolButton>

#include <algorithm>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

constexpr auto periodWhileDragging = 60ms;
/// Top consumers are read once a second, so their samples of the present come this much later.
constexpr auto lateness = 2s;

QString clockText(WallTime time, bool fine)
{
    const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch();
    return QDateTime::fromMSecsSinceEpoch(milliseconds.count()).toString(fine ? u"HH:mm:ss.zzz" : u"HH:mm:ss");
}

} // namespace

Inspector::Inspector(const Feed& feed, const TimeAxis& axis, const ProcessColors& colors, QAction& exportData)
    : toggle(new QAction(tr("I&nspector"), this)),
      copy(new QAction(tr("&Copy Inspector's Figures"), this)),
      feed_(feed),
      axis_(axis),
      loader_(new ReportLoader(this)),
      hint_(wrappingLabel(tr("Click a chart, or drag on the ruler."))),
      body_(new QWidget),
      title_(plainLabel()),
      times_(wrappingLabel()),
      filter_(new QLineEdit),
      view_(new ReportView(colors)),
      status_(wrappingLabel())
{
    toggle->setObjectName("inspector");
    toggle->setCheckable(true);
    toggle->setShortcut(tr("F8"));
    toggle->setToolTip(tr("Show the figures of the selection, or who was busy at the pinned instant (F8)"));
    copy->setObjectName("copyFigures");
    copy->setShortcut(tr("Ctrl+Shift+C"));
    copy->setIconText(tr("Copy"));
    copy->setToolTip(tr("Copy all rows that match the filter, as text (Ctrl+Shift+C)"));
    layOut(exportData);
    showSubject();

    settling_.setSingleShot(true);
    lateSamples_.setSingleShot(true);
    connect(&settling_, &QTimer::timeout, this, &Inspector::settle);
    connect(&lateSamples_, &QTimer::timeout, this, [this] { load(false, true); });
    connect(&axis, &TimeAxis::selectionChanged, this, &Inspector::noteChange);
    connect(&axis, &TimeAxis::pinChanged, this, &Inspector::noteChange);
    connect(toggle, &QAction::toggled, this, [this](bool on) { closedByUser_ = closedByUser_ && !on; });
    connect(copy, &QAction::triggered, this, &Inspector::copyText);
    connect(filter_, &QLineEdit::textChanged, this, &Inspector::showRows);
    connect(loader_, &ReportLoader::loaded, this, &Inspector::showReport);
    connect(loader_, &ReportLoader::failed, this, [this](const QString& cause) {
        progress_ = tr("Estimates, since the original samples cannot be read. %1").arg(cause);
        showRows();
    });
}

void Inspector::layOut(QAction& exportData)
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
    connect(exportButton, &QToolButton::clicked, &exportData, &QAction::trigger);
    connect(&exportData, &QAction::enabledChanged, exportButton, &QWidget::setEnabled);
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
    auto* column = new QVBoxLayout(body_);
    column->setContentsMargins({});
    column->setSpacing(0);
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

void Inspector::noteClosed(const QWidget* page)
{
    closedByUser_ = closedByUser_ || page == this;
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

void Inspector::settle()
{
    // Opening narrows the plots, which would move the time under a pointer that is still dragging.
    const bool dragging = QGuiApplication::mouseButtons().testFlag(Qt::LeftButton);
    if (dragging) {
        settling_.start(periodWhileDragging);
    }
    const auto wanted = axis_.snapshot() ? subject() : std::nullopt;
    const bool changed = std::exchange(shown_, wanted) != wanted;
    if (changed) {
        askedExactly_ = false;
        lateSamples_.stop();
        loader_->cancel();
        showSubject();
    }
    if (!shown_ || askedExactly_) {
        return;
    }
    if (changed && !axis_.selection() && !toggle->isChecked()) {
        // The click that pinned may be the first of two, and the second must find the plots where they were.
        settling_.start(QGuiApplication::styleHints()->mouseDoubleClickInterval());
        return;
    }
    if (!dragging && !closedByUser_ && std::ranges::none_of(preferred_, &QAction::isChecked)) {
        toggle->setChecked(true);
    }
    if (!toggle->isChecked() || (dragging && !changed)) {
        return;
    }
    askedExactly_ = !dragging;
    load(true, askedExactly_);
    const bool atPresent = feed_.abilities().live && axis_.snapshot()->extent().to < shown_->to + lateness;
    if (askedExactly_ && atPresent && shown_->length() < 1min) {
        lateSamples_.start(lateness);
    }
}

void Inspector::load(bool estimate, bool exact)
{
    const FrameOpener replay = exact ? feed_.replay() : FrameOpener();
    loader_->load({axis_.snapshot(), *shown_, estimate, replay});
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
    const WallTime start = feed_.recording().start;
    const bool fine = shown_->length() < 1min;
    const QString end = stopwatchText(shown_->to, fine ? 2 : 0);
    export_->setVisible(axis_.selection().has_value());
    if (axis_.selection()) {
        title_->setText(tr("Selection: %1").arg(QString::fromStdString(formatDuration(shown_->length()))));
        times_->setText(
            tr("From %1 · %2 to %3 elapsed")
                .arg(clockText(start + shown_->from, false), stopwatchText(shown_->from, fine ? 2 : 0), end));
    } else {
        title_->setText(tr("At %1").arg(clockText(start + shown_->to, true)));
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
    QStringList lines{feed_.title(), title_->text(), times_->text(), progress_};
    lines.removeAll(QString());
    QGuiApplication::clipboard()->setText(lines.join(u'\n') + u'\n' + textOf(view_->report()));
}

} // namespace loadline::ui
