#include "ui/pages/compare/compare_page.h"

#include "ui/dialogs/file_actions.h"
#include "ui/pages/compare/baseline_worker.h"
#include "ui/pages/report_view.h"
#include "ui/settings/preferences.h"
#include "ui/theme/text.h"
#include "ui/timeline/chart/baseline_overlay.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QGuiApplication>
#include <QLabel>
#include <QToolButton>

namespace loadline::ui {
namespace {

constexpr std::chrono::seconds pollPeriod{1};
constexpr std::size_t maxMarkersOffered = 500;
constexpr int offsetRole = Qt::UserRole + 1;

QToolButton* buttonFor(QAction* action)
{
    auto* button = new QToolButton;
    button->setDefaultAction(action);
    return button;
}

void say(QLabel& label, const QString& text)
{
    label.setText(text);
    label.setVisible(!text.isEmpty());
}

} // namespace

ComparePage::ComparePage(TimeAxis& axis, BaselineOverlay& overlay, const ProcessColors& colors)
    : toggle(new QAction(tr("Co&mpare"), this)),
      open(new QAction(tr("Open &Baseline…"), this)),
      remove(new QAction(tr("Re&move Baseline"), this)),
      axis_(axis),
      overlay_(overlay),
      worker_(new BaselineWorker(this)),
      hint_(wrappingLabel(tr("Open an earlier run to see it on the same tracks, and what has changed."))),
      progress_(wrappingLabel()),
      error_(wrappingLabel()),
      body_(new QWidget),
      title_(wrappingLabel()),
      alignment_(new QComboBox),
      copy_(new QAction(tr("Copy"), this)),
      view_(new ReportView(colors)),
      remarks_(wrappingLabel())
{
    toggle->setObjectName("compare");
    toggle->setToolTip(tr("Show how this run differs from a baseline"));
    open->setObjectName("openBaseline");
    open->setIconText(tr("Open Baseline…"));
    open->setShortcut(tr("Ctrl+B"));
    remove->setObjectName("removeBaseline");
    copy_->setToolTip(tr("Copy the table as text"));
    layOut();
    removeBaseline();

    poll_.setInterval(pollPeriod);
    connect(&poll_, &QTimer::timeout, this, &ComparePage::compareIfDue);
    connect(open, &QAction::triggered, this, &ComparePage::askForFile);
    connect(remove, &QAction::triggered, this, &ComparePage::removeBaseline);
    connect(copy_, &QAction::triggered, this, &ComparePage::copyText);
    connect(alignment_, &QComboBox::activated, this, &ComparePage::align);
    connect(worker_, &BaselineWorker::baselineRead, this, &ComparePage::takeBaseline);
    connect(worker_, &BaselineWorker::compared, this, &ComparePage::takeResult);
    connect(worker_, &BaselineWorker::failed, this, [this](const QString& cause) {
        comparing_ = false;
        say(*progress_, {});
        say(*error_, tr("Cannot compare: %1").arg(cause));
        showState();
    });
}

ComparePage::~ComparePage() = default;

void ComparePage::layOut()
{
    setAccessibleName(tr("Compare"));
    title_->setObjectName("baselineTitle");
    title_->setFont(scaledFont(1.1, QFont::Bold));
    error_->setObjectName("baselineError");
    error_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    remarks_->setFont(smallFont());
    alignment_->setObjectName("baselineAlignment");
    alignment_->setAccessibleName(tr("Align the baseline at"));
    alignment_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    alignment_->setMinimumContentsLength(8);
    view_->setObjectName("differences");
    view_->setAccessibleName(tr("Differences"));
    for (QLabel* label : {hint_, progress_, remarks_, error_}) {
        label->setForegroundRole(QPalette::WindowText);
        followTheme(*label, QPalette::WindowText, label == error_ ? &Theme::warning : &Theme::dimText);
    }

    const int margin = fontMetrics().height() * 2 / 3;
    QToolButton* openButton = buttonFor(open);
    QToolButton* removeButton = buttonFor(remove);
    QToolButton* copyButton = buttonFor(copy_);
    auto* files = new QHBoxLayout;
    files->addWidget(openButton);
    files->addWidget(removeButton);
    files->addStretch();
    auto* top = new QVBoxLayout;
    top->setContentsMargins(margin, margin, margin, margin / 2);
    top->setSpacing(margin / 2);
    top->addWidget(title_);
    top->addWidget(hint_);
    top->addLayout(files);
    top->addWidget(progress_);
    top->addWidget(error_);

    auto* tools = new QHBoxLayout;
    tools->setContentsMargins(margin, 0, margin, margin / 2);
    tools->setSpacing(margin / 2);
    tools->addWidget(plainLabel(tr("Align at")));
    tools->addWidget(alignment_, 1);
    tools->addWidget(copyButton);
    remarks_->setContentsMargins(margin, margin / 2, margin, margin / 2);
    auto* column = new QVBoxLayout(body_);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(tools);
    column->addWidget(view_, 1);
    column->addWidget(remarks_);

    auto* outer = new QVBoxLayout(this);
    outer->setContentsMargins({});
    outer->setSpacing(0);
    outer->addLayout(top);
    outer->addWidget(body_, 1);
    outer->addStretch();
    setTabOrder(openButton, removeButton);
    setTabOrder(removeButton, alignment_);
    setTabOrder(alignment_, copyButton);
    setTabOrder(copyButton, view_);
}

QSize ComparePage::sizeHint() const
{
    return view_->sizeHint();
}

void ComparePage::showEvent(QShowEvent* event)
{
    QWidget::showEvent(event);
    comparedExtent_.reset(); // The table is not kept up to date out of sight.
    compareIfDue();
}

void ComparePage::askForFile()
{
    QFileDialog* dialog = makeRecordingDialog(window(), tr("Open Baseline"));
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, &ComparePage::openBaseline);
    dialog->open();
}

void ComparePage::openBaseline(const QString& path)
{
    say(*error_, {});
    say(*progress_, tr("Reading %1…").arg(displayText(QFileInfo(path).fileName().toStdString())));
    showState();
    worker_->read(path);
    toggle->setChecked(true);
}

void ComparePage::takeBaseline(const Baseline& baseline)
{
    removeBaseline();
    baseline_ = std::make_unique<Baseline>(baseline);
    showState();
    poll_.start();
    compareIfDue();
}

void ComparePage::removeBaseline()
{
    worker_->cancel();
    poll_.stop();
    baseline_.reset();
    result_.reset();
    comparedExtent_.reset();
    comparing_ = false;
    alignment_->clear();
    alignment_->addItem(tr("the start"));
    view_->present(std::make_shared<const Report>(), false);
    say(*progress_, {});
    say(*error_, {});
    align();
    showState();
}

void ComparePage::compareIfDue()
{
    const SnapshotPtr& run = axis_.snapshot();
    if (baseline_ && run && !comparing_ && comparedExtent_ != run->extent()) {
        comparing_ = true;
        comparedExtent_ = run->extent();
        worker_->compare(baseline_->snapshot, run, isVisible());
    }
}

void ComparePage::takeResult(const Compared& result)
{
    comparing_ = false;
    result_ = std::make_unique<Compared>(result);
    // Entries are only added, so that a live run disturbs neither the choice nor an open list.
    for (const SharedMarker& marker :
         std::span(result.markers).first(std::min(result.markers.size(), maxMarkersOffered))) {
        if (const QByteArray text = QByteArray::fromStdString(marker.text); alignment_->findData(text) < 0) {
            alignment_->addItem(tr("marker “%1”").arg(displayText(marker.text)), text);
            alignment_->setItemData(alignment_->count() - 1, qlonglong{(marker.b - marker.a).count()}, offsetRole);
        }
    }
    if (result.report) {
        view_->present(result.report, false);
    }
    align();
    showState();
}

void ComparePage::align()
{
    BaselineOverlay& overlay = overlay_;
    if (result_) {
        const Nanoseconds offset{alignment_->currentData(offsetRole).toLongLong()};
        overlay.show(baseline_->snapshot, result_->counterparts, offset);
    } else {
        overlay.show(nullptr, {}, {});
    }
}

void ComparePage::showState()
{
    const bool loaded = baseline_ != nullptr;
    say(*title_, loaded ? tr("Baseline: %1").arg(baseline_->title) : QString());
    hint_->setVisible(!loaded);
    body_->setVisible(loaded);
    remove->setEnabled(loaded || !progress_->isHidden());
    copy_->setEnabled(!view_->report().sections.empty());
    QStringList lines = view_->report().remarks;
    if (loaded) {
        lines << baseline_->warnings.mid(0, 3);
        lines.prepend(!copy_->isEnabled() ? tr("Comparing…")
                      : axis_.live()
                          ? tr("Dashed lines in colour are the baseline. This run counts as far as it has come.")
                          : tr("Dashed lines in colour are the baseline."));
    }
    say(*remarks_, lines.join(u'\n'));
}

void ComparePage::copyText() const
{
    QGuiApplication::clipboard()->setText(title_->text() + u'\n' + textOf(view_->report()));
}

} // namespace loadline::ui
