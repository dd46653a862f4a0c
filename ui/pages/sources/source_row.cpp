#include "ui/pages/sources/source_row.h"

#include "ui/feeds/source_requests.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/tracks/notice_row.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QStyle>
#include <QToolButton>

namespace loadline::ui {

int textIndentOf(const QCheckBox& box)
{
    return box.style()->pixelMetric(QStyle::PM_IndicatorWidth, nullptr, &box) +
           box.style()->pixelMetric(QStyle::PM_CheckBoxLabelSpacing, nullptr, &box);
}

SourceRow::SourceRow(const std::string& id, bool steering, QWidget* parent)
    : QWidget(parent),
      switch_(new QCheckBox(titleOf(id).replace(u'&', "&&"))),
      verdict_(plainLabel()),
      detail_(wrappingLabel()),
      remedy_(wrappingLabel())
{
    setObjectName("source:" + displayText(id));
    setEnabled(steering);
    const bool counters = id == hardwareCountersSource;
    const bool optional = counters || std::ranges::count(optionalSources(), id) > 0;
    switch_->setEnabled(optional);
    followTheme(*switch_, QPalette::WindowText, &Theme::text); // A source that is always on is not out of use.
    switch_->setToolTip(plainToolTip(counters   ? tr("Cycles, instructions, cache and branch events of the watched "
                                                       "processes.\nTo start with it on: --counters")
                                     : optional ? tr("To start with it off: --without %1").arg(displayText(id))
                                                : tr("Always on")));
    verdict_->setObjectName("verdict");
    verdict_->setFont(scaledFont(0.92, QFont::Bold));
    followTheme(*detail_, QPalette::WindowText, &Theme::dimText);

    auto* top = new QHBoxLayout;
    top->addWidget(switch_);
    top->addStretch();
    top->addWidget(verdict_);
    QVBoxLayout* column = flushColumn(this, 2);
    column->addLayout(top);
    for (QLabel* label : {detail_, remedy_}) {
        label->setFont(smallFont());
        label->setIndent(textIndentOf(*switch_));
        label->setTextInteractionFlags(Qt::TextSelectableByMouse); // A remedy may hold a command to copy.
        column->addWidget(label);
    }
    connect(switch_, &QCheckBox::clicked, this, &SourceRow::switched);
}

void SourceRow::addDramButtons()
{
    enable_ = enableButton(this);
    peak_ = new QToolButton(this);
    peak_->setFont(smallFont());
    peak_->setFocusPolicy(Qt::TabFocus);
    peak_->setText(tr("Set Peak…"));
    auto* line = new QHBoxLayout;
    line->setContentsMargins(textIndentOf(*switch_), 2, 0, 0);
    line->setSpacing(6);
    line->addWidget(enable_);
    line->addWidget(peak_);
    line->addStretch();
    static_cast<QBoxLayout*>(layout())->addLayout(line);
    connect(enable_, &QToolButton::clicked, this, &SourceRow::enablingRequested);
    connect(peak_, &QToolButton::clicked, this, &SourceRow::peakRequested);
}

void SourceRow::present(const SourceStatus& status)
{
    if (std::exchange(shown_, status) == status) {
        return;
    }
    switch_->setChecked(status.enabled);
    verdict_->setText(verdictOf(status));
    // Hardware that a machine does not have is no fault.
    const bool neutral = !status.enabled || status.problem == GapReason::Unsupported;
    followTheme(*verdict_, QPalette::WindowText, [neutral, faulty = status.problem.has_value()](const Theme& theme) {
        return neutral ? theme.dimText : faulty ? theme.warning : goodColor();
    });
    detail_->setText(sentence(status.detail));
    detail_->setVisible(status.enabled && !status.detail.empty());
    remedy_->setText(displayText(status.remedy));
    remedy_->setVisible(status.enabled && !status.remedy.empty());
    if (enable_ != nullptr) {
        enable_->setVisible(needsEnabling(status));
        peak_->setVisible(status.enabled && (!status.problem || status.problem == GapReason::Partial));
    }
}

QString SourceRow::titleOf(const std::string& id)
{
    const QHash<QString, QString> titles{
        {"process", tr("Processes")},
        {"thread", tr("Threads")},
        {"host", tr("Whole machine")},
        {"nvidia", tr("NVIDIA GPUs")},
        {"drm", tr("AMD, Intel, other GPUs")},
        {"gpu-process", tr("GPU use by process")},
        {"dram", tr("DRAM bandwidth")},
        {"limits", tr("CPU and memory limits")},
        {"pss", tr("Proportional memory (PSS)")},
        {"counters", tr("Hardware counters")},
        {"probe", tr("Probes in programs")},
    };
    return titles.value(displayText(id), displayText(id));
}

QString SourceRow::verdictOf(const SourceStatus& status)
{
    if (!status.enabled) {
        return tr("Off");
    }
    if (!status.problem) {
        return tr("Works");
    }
    const QString reason = reasonText(*status.problem);
    return reason.left(1).toUpper() + reason.mid(1);
}

} // namespace loadline::ui
