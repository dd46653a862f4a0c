#include "ui/pages/compare/compare_page.h"

#include "ui/dialogs/file_actions.h"
#include "ui/pages/report_view.h"
#include "ui/theme/text.h"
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

ComparePage::ComparePage(Session& session)
    : Page(makeAction(session, "compare", tr("Co&mpare"), {}, tr("Show how this run differs from a baseline"))),
      session_(session),
      comparisons_(session,
                   [this](Host& host) {
                       auto comparison = std::make_unique<BaselineComparison>(host);
                       connect(comparison.get(), &BaselineComparison::changed, this, &ComparePage::showState);
                       return comparison;
                   }),
      open_(makeAction(*this, "openBaseline", tr("Open &Baseline…"), tr("Ctrl+B"))),
      remove_(makeAction(*this, "removeBaseline", tr("Re&move Baseline"))),
      copy_(makeAction(*this, "copyDifferences", tr("Copy"), {}, tr("Copy the table as text"))),
      hint_(wrappingLabel(tr("Open an earlier run to see it on the same tracks, and what has changed."))),
      progress_(wrappingLabel()),
      error_(wrappingLabel()),
      body_(new QWidget),
      title_(wrappingLabel()),
      alignment_(new QComboBox),
      view_(new ReportView(session)),
      remarks_(wrappingLabel())
{
    open_->setIconText(tr("Open Baseline…"));
    layOut();
    showState();

    connect(open_, &QAction::triggered, this, &ComparePage::askForFile);
    connect(remove_, &QAction::triggered, this, [this] { comparisons_.current().remove(); });
    connect(copy_, &QAction::triggered, this, &ComparePage::copyText);
    connect(alignment_, &QComboBox::activated, this, [this](int row) {
        comparisons_.current().alignAt(row > 0 ? std::optional<std::size_t>(row - 1) : std::nullopt);
    });
    connect(toggle, &QAction::toggled, this, &ComparePage::chooseReporting);
    connect(&session, &Session::currentChanged, this, [this] {
        chooseReporting();
        alignment_->clear();
        showState();
    });
}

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
    QToolButton* openButton = buttonFor(open_);
    QToolButton* removeButton = buttonFor(remove_);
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
    QVBoxLayout* column = flushColumn(body_);
    column->addLayout(tools);
    column->addWidget(view_, 1);
    column->addWidget(remarks_);

    QVBoxLayout* outer = flushColumn(this);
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

void ComparePage::askForFile()
{
    QFileDialog* dialog = makeRecordingDialog(window(), tr("Open Baseline"));
    dialog->setFileMode(QFileDialog::ExistingFile);
    connect(dialog, &QFileDialog::fileSelected, this, &ComparePage::openBaseline);
    dialog->open();
}

void ComparePage::openBaseline(const QString& path)
{
    comparisons_.current().open(path);
    toggle->setChecked(true);
}

void ComparePage::chooseReporting() const
{
    for (const Host* host : session_.hosts()) {
        comparisons_[*host].setReporting(toggle->isChecked() && host == &session_.current());
    }
}

void ComparePage::showState()
{
    const BaselineComparison::State& state = comparisons_.current().state();
    const bool loaded = state.baseline.snapshot != nullptr;
    say(*title_, loaded ? tr("Baseline: %1").arg(state.baseline.title) : QString());
    say(*progress_, state.reading.isEmpty() ? QString() : tr("Reading %1…").arg(state.reading));
    say(*error_, state.error.isEmpty() ? QString() : tr("Cannot compare: %1").arg(state.error));
    hint_->setVisible(!loaded);
    body_->setVisible(loaded);
    remove_->setEnabled(loaded || !state.reading.isEmpty());
    showAlignments();
    if (&view_->report() != state.report.get()) {
        view_->present(state.report, false);
    }
    copy_->setEnabled(!state.report->sections.empty());
    QStringList lines = state.report->remarks;
    if (loaded) {
        lines << state.baseline.warnings.mid(0, 3);
        lines.prepend(!copy_->isEnabled() ? tr("Comparing…")
                      : session_.axis().live()
                          ? tr("Dashed lines in colour are the baseline. This run counts as far as it has come.")
                          : tr("Dashed lines in colour are the baseline."));
    }
    say(*remarks_, lines.join(u'\n'));
}

void ComparePage::showAlignments() const
{
    const BaselineComparison::State& state = comparisons_.current().state();
    if (alignment_->count() == 0 || alignment_->count() > std::ssize(state.markers) + 1) {
        alignment_->clear();
        alignment_->addItem(tr("the start"));
    }
    for (const SharedMarker& marker : std::span(state.markers).subspan(alignment_->count() - 1)) {
        alignment_->addItem(tr("marker “%1”").arg(displayText(marker.text)));
    }
    alignment_->setCurrentIndex(state.alignedAt ? static_cast<int>(*state.alignedAt) + 1 : 0);
}

void ComparePage::copyText() const
{
    QGuiApplication::clipboard()->setText(title_->text() + u'\n' + textOf(view_->report()));
}

} // namespace loadline::ui
