#include "ui/dialogs/export/series_choice.h"

#include "ui/theme/names.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListView>
#include <QPushButton>
#include <QSortFilterProxyModel>
#include <QStandardItemModel>

namespace loadline::ui {
namespace {

constexpr int idRole = Qt::UserRole;

QString nameOf(const SeriesInfo& series, const Directory& directory)
{
    const Subject& subject = series.subject;
    const auto task = [](const auto* info, TaskId id) {
        return (info ? displayText(info->name) + u' ' : QString()) + QString::number(id.id);
    };
    const DeviceInfo* device = directory.device(subject.device);
    QStringList parts{displayText(series.metric->id.text()),
                      device != nullptr ? SeriesChoice::tr("GPU %1").arg(deviceNumber(directory, *device))
                                        : displayText(subject.device),
                      subject.process ? task(directory.process(subject.process), subject.process) : QString(),
                      subject.thread ? task(directory.thread(subject.thread), subject.thread) : QString(),
                      displayText(subject.part)};
    parts.removeAll(QString());
    return parts.join(QStringLiteral("  ·  "));
}

} // namespace

SeriesChoice::SeriesChoice(std::shared_ptr<const Directory> directory, QWidget* parent)
    : QWidget(parent),
      directory_(std::move(directory)),
      all_(new QStandardItemModel(this)),
      shown_(new QSortFilterProxyModel(this)),
      count_(plainLabel())
{
    shown_->setSourceModel(all_);
    auto* filter = new QLineEdit;
    filter->setPlaceholderText(tr("Filter by metric, GPU, process or thread"));
    filter->setAccessibleName(tr("Filter"));
    filter->setClearButtonEnabled(true);
    setFocusProxy(filter);
    auto* list = new QListView;
    list->setAccessibleName(tr("Series"));
    list->setObjectName("series");
    list->setModel(shown_);
    list->setUniformItemSizes(true);
    list->setEditTriggers(QAbstractItemView::NoEditTriggers);

    auto* foot = new QHBoxLayout;
    foot->addWidget(count_, 1);
    for (const auto& [text, state] :
         {std::pair(tr("&Tick Shown"), Qt::Checked), {tr("&Untick Shown"), Qt::Unchecked}}) {
        auto* button = new QPushButton(text);
        button->setAutoDefault(false);
        foot->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, wanted = state] { tickShown(wanted); });
    }
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(filter);
    column->addWidget(list, 1);
    column->addLayout(foot);

    connect(filter, &QLineEdit::textChanged, this, &SeriesChoice::filterBy);
    connect(all_, &QStandardItemModel::itemChanged, this, [this](const QStandardItem* item) {
        const SeriesId id = item->data(idRole).toUInt();
        if (item->checkState() == Qt::Checked) {
            ticked_.insert(id);
        } else {
            ticked_.erase(id);
        }
        showCount();
        emit changed();
    });
}

/// The list can be tens of thousands long, and most exports never open it.
void SeriesChoice::showEvent(QShowEvent* /*event*/)
{
    if (all_->rowCount() > 0) {
        return;
    }
    std::vector<const SeriesInfo*> sorted;
    for (const auto& [id, series] : directory_->series()) {
        sorted.push_back(&series);
    }
    std::ranges::sort(sorted, {}, [](const SeriesInfo* each) { return std::tie(each->metric->id, each->id); });
    QList<QStandardItem*> items;
    for (const SeriesInfo* series : sorted) {
        auto* item = new QStandardItem(nameOf(*series, *directory_));
        item->setCheckable(true);
        item->setData(series->id, idRole);
        item->setToolTip(plainToolTip(catalogueText(series->metric->meaning)));
        items << item;
    }
    all_->appendColumn(items);
    showCount();
}

/// Every word must occur, in any order.
void SeriesChoice::filterBy(const QString& text)
{
    QString pattern = QStringLiteral("^");
    for (const QString& word : text.split(u' ', Qt::SkipEmptyParts)) {
        pattern += QStringLiteral("(?=.*%1)").arg(QRegularExpression::escape(word));
    }
    shown_->setFilterRegularExpression(QRegularExpression(pattern, QRegularExpression::CaseInsensitiveOption));
}

void SeriesChoice::tickShown(Qt::CheckState state)
{
    for (int row = 0; row < shown_->rowCount(); ++row) {
        shown_->setData(shown_->index(row, 0), state, Qt::CheckStateRole);
    }
}

void SeriesChoice::showCount()
{
    count_->setText(tr("%1 of %2 ticked").arg(ticked_.size()).arg(all_->rowCount()));
}

} // namespace loadline::ui
