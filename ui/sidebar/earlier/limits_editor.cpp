#include "ui/sidebar/earlier/limits_editor.h"

#include "ui/models/recording_text.h"
#include "ui/settings/preferences.h"
#include "ui/sidebar/earlier/delete_question.h"
#include "ui/sidebar/earlier/recording_library.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/size_editor.h"

#include <QBoxLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPushButton>
#include <QSpinBox>

namespace loadline::ui {

LimitsEditor::LimitsEditor(RecordingLibrary& library, QWidget* parent)
    : QWidget(parent),
      library_(library),
      count_(new QSpinBox),
      size_(new SizeEditor(Preferences::largestSizeCap, tr("Size limit of the kept recordings"))),
      apply_(new QPushButton(tr("&Apply"))),
      summary_(wrappingLabel())
{
    count_->setObjectName("keptCount");
    count_->setRange(0, maxKeptCount);
    count_->setToolTip(tr("0 keeps none"));
    apply_->setAutoDefault(false);
    summary_->setObjectName("keptSummary");
    summary_->setAlignment(Qt::AlignTop);
    summary_->setMinimumHeight(2 * summary_->fontMetrics().lineSpacing()); // So that Apply stays put as it wraps.
    followTheme(*summary_, QPalette::WindowText, &Theme::dimText);
    QLabel* countLabel = plainLabel(tr("&Keep the newest"));
    QLabel* sizeLabel = plainLabel(tr("recordings, &up to"));
    countLabel->setBuddy(count_);
    sizeLabel->setBuddy(size_);

    auto* row = new QHBoxLayout;
    row->addWidget(countLabel);
    row->addWidget(count_);
    row->addWidget(sizeLabel);
    row->addWidget(size_);
    row->addWidget(apply_);
    row->addStretch(1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(row);
    column->addWidget(summary_);
    revert();

    connect(&library, &RecordingLibrary::limitsChanged, this, &LimitsEditor::revert);
    connect(&library, &RecordingLibrary::refreshed, this, &LimitsEditor::present);
    connect(count_, &QSpinBox::valueChanged, this, &LimitsEditor::present);
    connect(size_, &SizeEditor::changed, this, &LimitsEditor::present);
    connect(apply_, &QPushButton::clicked, this, &LimitsEditor::apply);
}

KeptLimits LimitsEditor::chosen() const
{
    return {.size = size_->bytes(), .count = static_cast<std::size_t>(count_->value())};
}

void LimitsEditor::revert()
{
    count_->setValue(static_cast<int>(library_.limits().count));
    size_->setBytes(library_.limits().size);
    present();
}

void LimitsEditor::present()
{
    const bool edited = chosen() != library_.limits();
    const std::vector<KeptRecording> excess = pastLimits(library_.recordings(), chosen());
    setEnabled(library_.listed()); // Until then, there is no telling what a limit would delete.
    apply_->setEnabled(edited);
    size_->setEnabled(count_->value() > 0);

    QStringList sentences{usage()};
    if (!excess.empty()) {
        sentences << (edited ? tr("Applying these limits deletes the oldest %1.")
                             : tr("The next start or close deletes the oldest %1."))
                         .arg(amountText(excess));
    }
    if (count_->value() == 0) {
        sentences << tr("A window's recording is deleted when it closes, with no question.");
    } else if (excess.empty()) {
        sentences << tr("Past a limit, the oldest go.");
    }
    summary_->setText(sentences.join(u' '));
    if (const bool warning = !excess.empty() || count_->value() == 0; std::exchange(warning_, warning) != warning) {
        followTheme(*summary_, QPalette::WindowText, warning ? &Theme::warning : &Theme::dimText);
    }
}

QString LimitsEditor::usage() const
{
    std::vector<KeptRecording> counted;
    std::vector<KeptRecording> pinned;
    for (const KeptRecording& recording : library_.recordings()) {
        if (!isInProgress(recording)) {
            (recording.pinned ? pinned : counted).push_back(recording);
        }
    }
    return pinned.empty() ? tr("In use: %1.").arg(amountText(counted))
                          : tr("In use: %1. Pinned, and not counted: %2.").arg(amountText(counted), amountText(pinned));
}

void LimitsEditor::apply()
{
    const auto store = [this, limits = chosen()] { library_.setLimits(limits); };
    if (const auto excess = pastLimits(library_.recordings(), chosen()); excess.empty()) {
        store();
    } else {
        askToDelete(*this, tr("Delete the oldest %1, to apply these limits?"), excess, store);
    }
}

void LimitsEditor::showEvent(QShowEvent* event)
{
    if (!event->spontaneous()) {
        revert();
    }
    QWidget::showEvent(event);
}

void LimitsEditor::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        apply_->click();
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace loadline::ui
