#include "ui/dialogs/export/export_dialog.h"

#include "ui/dialogs/export/series_choice.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"

#include <QButtonGroup>
#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QPushButton>
#include <QRadioButton>

#include <array>

namespace loadline::ui {
namespace {

struct Form {
    const char* name;
    ExportFormat format;
    bool wide;
};

constexpr auto forms = std::to_array<Form>({
    {QT_TRANSLATE_NOOP("loadline::ui::ExportDialog", "Long CSV: a row for each reading"), ExportFormat::Csv, false},
    {QT_TRANSLATE_NOOP("loadline::ui::ExportDialog", "Wide CSV: a column for each series"), ExportFormat::Csv, true},
    {QT_TRANSLATE_NOOP("loadline::ui::ExportDialog", "Trace: JSON for Perfetto"), ExportFormat::Trace, false},
    {QT_TRANSLATE_NOOP("loadline::ui::ExportDialog", "Capture: opens in Loadline"), ExportFormat::Capture, false},
});

constexpr int allHosts = 0;
constexpr int currentHost = 1;
constexpr int chosenSeries = 1;

QString describe(TimeRange range)
{
    const int decimals = range.length() < std::chrono::minutes(1) ? 2 : 0;
    return ExportDialog::tr("%1, from %2 to %3")
        .arg(durationText(range.length()), stopwatchText(range.from, decimals), stopwatchText(range.to, decimals));
}

QRadioButton* addChoice(QButtonGroup& group, QLayout& layout, const QString& text, const char* name)
{
    auto* button = new QRadioButton(text);
    button->setObjectName(name);
    button->setChecked(group.buttons().empty());
    group.addButton(button, static_cast<int>(group.buttons().size()));
    layout.addWidget(button);
    return button;
}

} // namespace

ExportDialog::ExportDialog(const ExportScope& scope, const ExportOptions& before, QWidget* parent)
    : QDialog(parent),
      hosts_(new QButtonGroup(this)),
      range_(new QButtonGroup(this)),
      which_(new QButtonGroup(this)),
      series_(new SeriesChoice(scope.snapshot->directory())),
      format_(new QComboBox),
      semicolons_(new QCheckBox(tr("Se&micolons and decimal commas, for spreadsheets that expect them"))),
      commandLines_(new QCheckBox(tr("Include command &lines, which can hold secrets")))
{
    setWindowTitle(tr("Export Data"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    proceed_ = buttons->addButton(tr("Export…"), QDialogButtonBox::AcceptRole);

    auto* form = new QFormLayout(this);
    form->setSizeConstraint(QLayout::SetFixedSize);
    form->setHorizontalSpacing(18);
    form->setVerticalSpacing(16);
    if (scope.hosts > 1) {
        form->addRow(tr("Hosts"), hostChoice(scope));
    }
    form->addRow(tr("Time"), rangeChoice(scope));
    form->addRow(tr("Series"), seriesChoice());
    form->addRow(tr("Format"), formatChoice(before));
    form->addRow(buttons);
    proceed_->setDefault(true);
    refresh();

    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(which_, &QButtonGroup::idToggled, this, &ExportDialog::refresh);
    connect(series_, &SeriesChoice::changed, this, &ExportDialog::refresh);
    connect(format_, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
}

QLayout* ExportDialog::hostChoice(const ExportScope& scope)
{
    QString name = fontMetrics().elidedText(scope.currentHost, Qt::ElideMiddle, 40 * fontMetrics().averageCharWidth());
    auto* column = new QVBoxLayout;
    column->setSpacing(4);
    addChoice(*hosts_, *column, tr("All %1 &hosts").arg(scope.hosts), "allHosts");
    addChoice(*hosts_, *column, tr("&Only %1").arg(name.replace(u'&', "&&")), "currentHostOnly");
    return column;
}

bool ExportDialog::forAllHosts() const
{
    return hosts_->checkedId() == allHosts;
}

QLayout* ExportDialog::rangeChoice(const ExportScope& scope)
{
    const TimeRange extent = scope.extent.value_or(scope.snapshot->extent());
    const TimeRange visible{std::clamp(scope.visible.from, extent.from, extent.to),
                            std::clamp(scope.visible.to, extent.from, extent.to)};
    ranges_ = {TimeRange::everything(), visible, scope.selection.value_or(visible)};

    auto* column = new QVBoxLayout;
    column->setSpacing(4);
    addChoice(*range_, *column, tr("&Everything: %1").arg(durationText(extent.length())), "everything");
    addChoice(*range_, *column, tr("In &view: %1").arg(describe(visible)), "visible");
    const QString selected = scope.selection ? describe(*scope.selection) : tr("none (drag on the ruler to make one)");
    QRadioButton* selection = addChoice(*range_, *column, tr("&Selection: %1").arg(selected), "selection");
    selection->setEnabled(scope.selection.has_value());
    selection->setChecked(scope.selection.has_value());
    return column;
}

QLayout* ExportDialog::seriesChoice()
{
    auto* column = new QVBoxLayout;
    column->setSpacing(4);
    addChoice(*which_, *column, tr("&All"), "allSeries");
    connect(addChoice(*which_, *column, tr("&Chosen"), "chosenSeries"), &QRadioButton::clicked, series_,
            qOverload<>(&QWidget::setFocus));
    column->addWidget(series_);
    return column;
}

QLayout* ExportDialog::formatChoice(const ExportOptions& before)
{
    format_->setAccessibleName(tr("Format"));
    for (const Form& form : forms) {
        format_->addItem(tr(form.name));
        if (form.format == before.format && form.wide == before.wide) {
            format_->setCurrentIndex(format_->count() - 1);
        }
    }
    semicolons_->setObjectName("semicolons");
    semicolons_->setChecked(before.semicolons);
    commandLines_->setChecked(before.commandLines);

    auto* column = new QVBoxLayout;
    column->setSpacing(4);
    column->addWidget(format_);
    column->addWidget(semicolons_);
    column->addWidget(commandLines_);
    return column;
}

void ExportDialog::refresh()
{
    const ExportFormat format = forms.at(static_cast<std::size_t>(format_->currentIndex())).format;
    const bool choosing = which_->checkedId() == chosenSeries;
    if (QAbstractButton* all = hosts_->button(allHosts)) { // The list has the current host's series.
        all->setEnabled(!choosing);
        if (choosing) {
            hosts_->button(currentHost)->setChecked(true);
        }
    }
    semicolons_->setVisible(format == ExportFormat::Csv);
    commandLines_->setVisible(format == ExportFormat::Capture);
    series_->setVisible(choosing);
    proceed_->setEnabled(!choosing || !series_->ticked().empty());
}

ExportOptions ExportDialog::options() const
{
    const Form& form = forms.at(static_cast<std::size_t>(format_->currentIndex()));
    ExportOptions options{.format = form.format,
                          .wide = form.wide,
                          .semicolons = form.format == ExportFormat::Csv && semicolons_->isChecked(),
                          .range = ranges_.at(static_cast<std::size_t>(range_->checkedId())),
                          .commandLines = commandLines_->isChecked()};
    if (which_->checkedId() == chosenSeries) {
        options.chosen = [ticked = series_->ticked()](const SeriesInfo& series) { return ticked.contains(series.id); };
        options.chosenEvents = [](Event::Kind) { return false; };
    }
    return options;
}

} // namespace loadline::ui
