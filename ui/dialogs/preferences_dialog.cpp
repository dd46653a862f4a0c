#include "ui/dialogs/preferences_dialog.h"

#include "core/model/units.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/size_editor.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDialogButtonBox>
#include <QLabel>
#include <QSpinBox>

#include <cmath>

namespace loadline::ui {
namespace {

constexpr double gigabyte = 1e9;
constexpr double firstPeak = 100 * gigabyte;

QLabel* note(const QString& text = {})
{
    QLabel* label = plainLabel(text);
    followTheme(*label, QPalette::WindowText, &Theme::dimText);
    return label;
}

} // namespace

PreferencesDialog::PreferencesDialog(const Preferences& preferences, std::optional<std::uint64_t> sizeInUse,
                                     QWidget* parent)
    : QDialog(parent),
      sizeInUse_(sizeInUse),
      sizeCap_(new SizeEditor(Preferences::largestSizeCap, tr("Size limit of a live recording"))),
      use_(note()),
      leaveOut_(new QCheckBox(tr("&Leave command lines out"))),
      ownPeak_(new QCheckBox(tr("Set the &peak DRAM bandwidth to"))),
      peak_(new QDoubleSpinBox)
{
    setWindowTitle(tr("Preferences"));
    sizeCap_->setBytes(preferences.sizeCap);
    leaveOut_->setChecked(!preferences.commandLines);

    QLabel* label = plainLabel(tr("&Keep a live recording up to"));
    label->setBuddy(sizeCap_);
    auto* cap = new QHBoxLayout;
    cap->addWidget(label);
    cap->addWidget(sizeCap_, 1);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);

    auto* column = new QVBoxLayout(this);
    column->setSizeConstraint(QLayout::SetFixedSize);
    column->addLayout(cap);
    column->addWidget(use_);
    column->addWidget(note(tr("Those of closed windows have their limits in File, Earlier Recordings.")));
    column->addSpacing(12);
    column->addWidget(leaveOut_);
    column->addWidget(note(tr("They can hold passwords and tokens. None is recorded from now on,\n"
                              "saving takes out those recorded before, and recent launches\n"
                              "are not kept on disk.")));
    column->addSpacing(12);
    column->addLayout(dramPeakRow(preferences.dramPeak));
    column->addWidget(note(tr("It replaces the estimate: channels × MT/s × 8 B, so 204.8 GB/s for\n"
                              "eight of DDR4-3200. In a run with --dram-peak, that option wins.")));
    column->addSpacing(12);
    column->addWidget(buttons);
    describeUse();

    connect(sizeCap_, &SizeEditor::changed, this, &PreferencesDialog::describeUse);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

QLayout* PreferencesDialog::dramPeakRow(std::optional<double> peak)
{
    ownPeak_->setObjectName("ownDramPeak");
    ownPeak_->setChecked(peak.has_value());
    peak_->setAccessibleName(tr("Peak DRAM bandwidth"));
    peak_->setSuffix(tr(" GB/s"));
    peak_->setDecimals(1);
    peak_->setRange(0.1, Preferences::largestDramPeak / gigabyte);
    peak_->setValue(peak.value_or(firstPeak) / gigabyte);
    peak_->setEnabled(peak.has_value());
    connect(ownPeak_, &QCheckBox::toggled, peak_, &QWidget::setEnabled);
    auto* row = new QHBoxLayout;
    row->addWidget(ownPeak_);
    row->addWidget(peak_, 1);
    return row;
}

void PreferencesDialog::editDramPeak()
{
    ownPeak_->setChecked(true);
    peak_->setFocus();
    peak_->selectAll();
}

Preferences PreferencesDialog::chosen() const
{
    return {.sizeCap = sizeCap_->bytes(),
            .commandLines = !leaveOut_->isChecked(),
            .dramPeak = ownPeak_->isChecked() ? std::optional(std::round(peak_->value() * gigabyte)) : std::nullopt};
}

void PreferencesDialog::describeUse()
{
    const bool drops = sizeInUse_ > chosen().sizeCap;
    QString text = drops ? tr("Its oldest part will go at once.") : tr("Past the limit, the oldest part goes.");
    if (sizeInUse_) {
        text =
            tr("%1 is in use. %2").arg(displayText(formatValue(static_cast<double>(*sizeInUse_), Unit::Bytes)), text);
    }
    use_->setText(text);
    followTheme(*use_, QPalette::WindowText, drops ? &Theme::warning : &Theme::dimText);
}

} // namespace loadline::ui
