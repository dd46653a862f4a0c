#include "ui/shell/status_line.h"

#include "core/model/units.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QEvent>
#include <QLabel>

namespace loadline::ui {
namespace {

const auto separator = QStringLiteral("  ·  ");
/// One tick's figure jumps with whether the process list was read in it.
constexpr std::chrono::seconds ownCpuSpan{5};

/// Most machines have GPUs for only one of these sources.
bool isGpuVendor(const SourceStatus& source)
{
    return source.id == "nvidia" || source.id == "drm";
}

QString origin(const Snapshot& snapshot)
{
    const Recording& recording = snapshot.recording();
    QStringList parts{displayText(recording.host), dateText(recording.start + snapshot.extent().from),
                      durationText(snapshot.extent().length())};
    parts.removeAll(QString());
    return parts.join(separator);
}

} // namespace

StatusLine::StatusLine(bool live, QWidget* parent)
    : QStatusBar(parent),
      live_(live),
      lead_(plainLabel()),
      storage_(plainLabel()),
      figures_(plainLabel()),
      sources_(new QLabel),
      command_(plainLabel())
{
    setFont(smallFont());
    setSizeGripEnabled(false);
    lead_->setObjectName("statusLead");
    storage_->setObjectName("statusStorage");
    figures_->setObjectName("statusFigures");
    sources_->setObjectName("statusSources");
    sources_->setTextFormat(Qt::RichText);
    command_->setObjectName("statusCommand");
    command_->setContentsMargins(6, 0, 6, 0);
    command_->hide();

    auto* left = new QWidget;
    auto* line = new QHBoxLayout(left);
    line->setContentsMargins(8, 0, 0, 0);
    line->setSpacing(0);
    line->addWidget(lead_);
    line->addWidget(storage_);
    line->addWidget(figures_);
    line->addWidget(sources_);
    addWidget(left);
    addPermanentWidget(command_);
    connect(sources_, &QLabel::linkActivated, this, &StatusLine::sourcesRequested);
}

void StatusLine::setInterval(Nanoseconds interval)
{
    if (live_) {
        lead_->setText(durationText(interval));
    }
}

void StatusLine::setStorage(const Feed::Storage& storage)
{
    const auto bytes = [](std::uint64_t size) {
        return displayText(formatValue(static_cast<double>(size), Unit::Bytes));
    };
    QString text =
        storage.failed ? tr("Not recording") : tr("Recorded %1 of %2").arg(bytes(storage.size), bytes(storage.cap));
    if (storage.droppedUntil > Nanoseconds{0}) {
        text += tr(", the first %1 dropped").arg(durationText(storage.droppedUntil));
    }
    if (storage.held > 0) {
        text += tr(", %1 held in memory").arg(bytes(storage.held));
    }
    storage_->setText(separator + text);
}

void StatusLine::forget()
{
    storage_->clear();
    directory_ = nullptr;
    ownCpu_.reset();
    missedTicks_.reset();
}

void StatusLine::present(const Snapshot& snapshot)
{
    if (directory_ != snapshot.directory()) {
        directory_ = snapshot.directory();
        findSeries(*directory_);
        countUnavailable(*directory_);
    }
    if (!live_) {
        lead_->setText(origin(snapshot));
    }
    const QString text = (live_ ? costs(snapshot) : QString()) + missedTicks(snapshot);
    figures_->setText(sources_->text().isEmpty() ? text : text + separator);
}

QString StatusLine::costs(const Snapshot& snapshot) const
{
    const Nanoseconds now = snapshot.extent().to;
    const auto cpu = ownCpu_ ? snapshot.statistics(*ownCpu_, {now - ownCpuSpan, now}) : Summary();
    return cpu.count > 0 ? separator + tr("Loadline %1 % CPU").arg(cpu.mean, 0, 'f', 1) : QString();
}

QString StatusLine::missedTicks(const Snapshot& snapshot) const
{
    const auto point = missedTicks_ ? snapshot.last(*missedTicks_) : std::nullopt;
    const auto missed = point ? point->reading.value() : std::nullopt;
    if (!missed) {
        return {};
    }
    return separator + (*missed == 1 ? tr("1 missed tick") : tr("%1 missed ticks").arg(qRound64(*missed)));
}

void StatusLine::findSeries(const Directory& directory)
{
    const Metric* cpu = &loadline::metric("monitor.cpu");
    const Metric* missed = &loadline::metric("monitor.ticks.missed");
    for (auto entry = directory.series().begin(); entry != directory.series().end() && !(ownCpu_ && missedTicks_);
         ++entry) {
        if (entry->second.metric == cpu) {
            ownCpu_ = entry->first;
        } else if (entry->second.metric == missed) {
            missedTicks_ = entry->first;
        }
    }
}

void StatusLine::countUnavailable(const Directory& directory)
{
    const bool gpuWorks = std::ranges::any_of(directory.sources(), [](const SourceStatus& source) {
        return isGpuVendor(source) && source.enabled && !source.problem;
    });
    const auto count = std::ranges::count_if(directory.sources(), [gpuWorks](const SourceStatus& source) {
        const bool otherVendor = gpuWorks && isGpuVendor(source) && source.problem == GapReason::Unsupported;
        return source.enabled && source.problem && !otherVendor;
    });
    const QString text = count == 1 ? tr("1 source unavailable") : tr("%1 sources unavailable").arg(count);
    const QString link = QStringLiteral("<a href=\"sources\" style=\"color:%1\">%2</a>")
                             .arg(Theme::current().text.name(), text.toHtmlEscaped());
    sources_->setText(count == 0 ? QString() : link);
}

void StatusLine::showCommand(const QString& name, std::optional<int> status)
{
    const QString shortName = fontMetrics().elidedText(name, Qt::ElideRight, 40 * fontMetrics().averageCharWidth());
    command_->setText(status ? tr("%1 exited with status %2").arg(shortName, QString::number(*status))
                             : tr("%1 is running").arg(shortName));
    command_->setToolTip(plainToolTip(name));
    commandStatus_ = status;
    markCommand();
    command_->show();
}

void StatusLine::markCommand()
{
    if (commandStatus_) {
        command_->setFont(scaledFont(0.92, QFont::Bold));
        setColor(*command_, QPalette::WindowText, *commandStatus_ == 0 ? goodColor() : Theme::current().warning);
    }
}

void StatusLine::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::PaletteChange) {
        markCommand();
        if (directory_) {
            countUnavailable(*directory_);
        }
    }
    QStatusBar::changeEvent(event);
}

} // namespace loadline::ui
