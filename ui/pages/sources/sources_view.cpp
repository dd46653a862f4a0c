#include "ui/pages/sources/sources_view.h"

#include "ui/feeds/feed.h"
#include "ui/feeds/source_requests.h"
#include "ui/pages/sources/device_choice.h"
#include "ui/pages/sources/source_row.h"
#include "ui/theme/theme.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLabel>
#include <QScrollBar>

namespace loadline::ui {
namespace {

QLabel* heading(const QString& text)
{
    QLabel* label = plainLabel(text);
    label->setFont(scaledFont(1.1, QFont::Bold));
    return label;
}

/// Leaves out the counts that the recording does not have.
QString topologyText(const Recording& recording)
{
    QStringList parts;
    const auto add = [&](int count, const QString& one, const QString& many) {
        if (count > 0) {
            parts << (count == 1 ? one : many.arg(count));
        }
    };
    const Topology& topology = recording.topology;
    add(recording.logicalCpus, SourcesView::tr("1 logical CPU"), SourcesView::tr("%1 logical CPUs"));
    add(topology.cores, SourcesView::tr("1 core"), SourcesView::tr("%1 cores"));
    add(topology.packages, SourcesView::tr("1 package"), SourcesView::tr("%1 packages"));
    add(topology.numaNodes, SourcesView::tr("1 NUMA node"), SourcesView::tr("%1 NUMA nodes"));
    return parts.join(QStringLiteral(", "));
}

} // namespace

SourcesView::SourcesView(Feed& feed, QWidget* parent)
    : QScrollArea(parent),
      feed_(feed),
      sources_(new QVBoxLayout),
      devicesHeading_(heading(tr("GPUs"))),
      devices_(new DeviceChoice)
{
    auto* page = new QWidget;
    followTheme(*page, QPalette::Window, &Theme::background);
    auto* column = new QVBoxLayout(page);
    column->setContentsMargins(14, 12, 12, 12);
    column->setSpacing(10);
    column->addLayout(sources_);
    column->addSpacing(10);
    column->addWidget(devicesHeading_);
    column->addWidget(devices_);
    const auto addTopology = [this, column] {
        if (const QString topology = topologyText(feed_.recording()); !topology.isEmpty()) {
            QLabel* label = wrappingLabel(topology);
            label->setObjectName("topology");
            column->insertWidget(column->count() - 1, heading(tr("Processors")));
            column->insertWidget(column->count() - 1, label);
        }
    };
    column->addStretch(1);
    addTopology();
    if (topologyText(feed.recording()).isEmpty()) {
        connect(&feed, &Feed::recordingChanged, this, addTopology, Qt::SingleShotConnection);
    }
    sources_->setSpacing(12);
    devicesHeading_->hide();
    devices_->setEnabled(feed.abilities().steering);

    setAccessibleName(tr("Sources"));
    setFrameShape(QFrame::NoFrame);
    setWidgetResizable(true);
    setWidget(page);
    connect(devices_, &DeviceChoice::chosen, this,
            [this](const std::vector<std::string>& ids) { feed_.request(&Settings::devices, ids); });
}

QSize SourcesView::sizeHint() const
{
    return {54 * fontMetrics().averageCharWidth(), QScrollArea::sizeHint().height()};
}

QSize SourcesView::minimumSizeHint() const
{
    return {widget()->minimumSizeHint().width() + verticalScrollBar()->sizeHint().width(), 0};
}

void SourcesView::present(const Snapshot& snapshot)
{
    if (std::exchange(directory_, snapshot.directory()) == snapshot.directory()) {
        return;
    }
    for (const SourceStatus& status : directory_->sources()) {
        rowFor(status.id).present(status);
    }
    devices_->present(directory_->devices());
    devicesHeading_->setVisible(!directory_->devices().empty());
    updateGeometry();
}

SourceRow& SourcesView::rowFor(const std::string& id)
{
    SourceRow*& row = rows_[id];
    if (row == nullptr) {
        row = new SourceRow(id, feed_.abilities().steering);
        if (id == "dram" && feed_.abilities().launching) {
            row->addDramButtons();
        }
        sources_->addWidget(row);
        connect(row, &SourceRow::switched, this, [this, id](bool on) { switchSource(feed_, id, on); });
        connect(row, &SourceRow::enablingRequested, this, [this] { enableDram(feed_); });
        connect(row, &SourceRow::peakRequested, this, &SourcesView::peakRequested);
    }
    return *row;
}

} // namespace loadline::ui
