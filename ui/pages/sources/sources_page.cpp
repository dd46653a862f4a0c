#include "ui/pages/sources/sources_page.h"

#include "ui/feeds/source_requests.h"
#include "ui/pages/sources/device_choice.h"
#include "ui/pages/sources/source_row.h"
#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/theme/theme.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QLabel>
#include <QScrollArea>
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
    add(recording.logicalCpus, SourcesPage::tr("1 logical CPU"), SourcesPage::tr("%1 logical CPUs"));
    add(topology.cores, SourcesPage::tr("1 core"), SourcesPage::tr("%1 cores"));
    add(topology.packages, SourcesPage::tr("1 package"), SourcesPage::tr("%1 packages"));
    add(topology.numaNodes, SourcesPage::tr("1 NUMA node"), SourcesPage::tr("%1 NUMA nodes"));
    return parts.join(QStringLiteral(", "));
}

} // namespace

SourcesPage::SourcesPage(Session& session)
    : Page(session.actions().sources),
      session_(session),
      area_(new QScrollArea),
      sources_(new QVBoxLayout),
      devicesHeading_(heading(tr("GPUs"))),
      devices_(new DeviceChoice),
      topologyHeading_(heading(tr("Processors"))),
      topology_(wrappingLabel())
{
    setAccessibleName(tr("Sources"));
    topology_->setObjectName("topology");
    sources_->setSpacing(12);
    auto* content = new QWidget;
    followTheme(*content, QPalette::Window, &Theme::background);
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(14, 12, 12, 12);
    column->setSpacing(10);
    column->addLayout(sources_);
    column->addSpacing(10);
    for (QWidget* part : QWidgetList{devicesHeading_, devices_, topologyHeading_, topology_}) {
        column->addWidget(part);
    }
    column->addStretch(1);
    area_->setAccessibleName(accessibleName());
    area_->setFrameShape(QFrame::NoFrame);
    area_->setWidgetResizable(true);
    area_->setWidget(content);
    flushColumn(this)->addWidget(area_);
    showHost();

    connect(&session, &Session::currentChanged, this, &SourcesPage::showHost);
    connect(&session, &Session::historyChanged, this, [this](const SnapshotPtr& newest) { present(*newest); });
    connect(devices_, &DeviceChoice::chosen, this, [this](const std::vector<std::string>& ids) {
        session_.current().feed().request(&Settings::devices, ids);
    });
}

void SourcesPage::showHost()
{
    for (const auto& [id, row] : std::exchange(rows_, {})) {
        delete row;
    }
    directory_.reset();
    devicesHeading_->hide();
    devices_->setEnabled(session_.current().feed().abilities().steering);
    showTopology();
}

void SourcesPage::showTopology()
{
    topology_->setText(topologyText(session_.current().feed().recording()));
    topology_->setVisible(!topology_->text().isEmpty());
    topologyHeading_->setVisible(!topology_->isHidden());
}

QSize SourcesPage::sizeHint() const
{
    return {54 * fontMetrics().averageCharWidth(), area_->sizeHint().height()};
}

QSize SourcesPage::minimumSizeHint() const
{
    return {area_->widget()->minimumSizeHint().width() + area_->verticalScrollBar()->sizeHint().width(), 0};
}

void SourcesPage::present(const Snapshot& snapshot)
{
    if (std::exchange(directory_, snapshot.directory()) == snapshot.directory()) {
        return;
    }
    for (const SourceStatus& status : directory_->sources()) {
        rowFor(status.id).present(status);
    }
    devices_->present(directory_->devices());
    devicesHeading_->setVisible(!directory_->devices().empty());
    showTopology();
    updateGeometry();
}

SourceRow& SourcesPage::rowFor(const std::string& id)
{
    SourceRow*& row = rows_[id];
    if (row == nullptr) {
        Feed& feed = session_.current().feed();
        row = new SourceRow(id, feed.abilities().steering);
        if (id == "dram" && feed.abilities().launching) {
            row->addDramButtons();
        }
        sources_->addWidget(row);
        connect(row, &SourceRow::switched, this, [&feed, id](bool on) { switchSource(feed, id, on); });
        connect(row, &SourceRow::enablingRequested, this, [&feed] { enableDram(feed); });
        connect(row, &SourceRow::peakRequested, session_.actions().editDramPeak, &QAction::trigger);
    }
    return *row;
}

} // namespace loadline::ui
