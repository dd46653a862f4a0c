#include "ui/sidebar/earlier/recording_view.h"

#include "ui/models/recording_model.h"
#include "ui/theme/theme.h"
#include "ui/widgets/flat_header.h"

#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QSortFilterProxyModel>
#include <QStyledItemDelegate>

#include <algorithm>

namespace loadline::ui {
namespace {

/// Between the texts of two columns, on top of the style's own margins.
constexpr int columnGap = 16;
constexpr int styleMargin = 3;

class RecordingDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        return {QStyledItemDelegate::sizeHint(option, index).width(), option.fontMetrics.height() * 8 / 5};
    }

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        if (index.data(RecordingModel::WarningRole).toBool()) {
            option->palette.setColor(QPalette::Text, Theme::current().warning);
        }
    }
};

} // namespace

class RecordingView::Filter final : public QSortFilterProxyModel {
public:
    using QSortFilterProxyModel::QSortFilterProxyModel;

    void setWords(const QStringList& words)
    {
        words_ = words;
        invalidateRowsFilter();
    }

protected:
    bool filterAcceptsRow(int row, const QModelIndex& /*parent*/) const override
    {
        const QString text = sourceModel()->index(row, 0).data(RecordingModel::SearchRole).toString();
        return std::ranges::all_of(words_,
                                   [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
    }

private:
    QStringList words_;
};

RecordingView::RecordingView(RecordingModel& model) : source_(model), filter_(new Filter(this))
{
    setAccessibleName(tr("Earlier recordings"));
    setHeader(new FlatHeader([](int) { return FlatHeader::Insets{styleMargin, styleMargin}; }, this));
    filter_->setSourceModel(&model);
    filter_->setSortRole(RecordingModel::SortRole);
    filter_->setSortCaseSensitivity(Qt::CaseInsensitive);
    setModel(filter_);
    setItemDelegate(new RecordingDelegate(this));
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setAllColumnsShowFocus(true);
    setSelectionMode(ExtendedSelection);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    setSortingEnabled(true);
    sortByColumn(RecordingModel::Started, Qt::DescendingOrder);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::Fixed);
    header()->setSectionResizeMode(RecordingModel::Command, QHeaderView::Stretch);
    fitColumns();

    connect(&model, &QAbstractItemModel::rowsInserted, this, &RecordingView::fitColumns);
    connect(&model, &QAbstractItemModel::dataChanged, this, &RecordingView::fitColumns);
    connect(this, &QTreeView::clicked, this, [this](const QModelIndex& index) {
        if (index.column() == RecordingModel::Pinned && QGuiApplication::keyboardModifiers() == Qt::NoModifier) {
            emit pinClicked(at(index.row()));
        }
    });
    connect(this, &QTreeView::doubleClicked, this, [this](const QModelIndex& index) {
        if (index.column() != RecordingModel::Pinned) {
            emit selectionActivated();
        }
    });
}

void RecordingView::setFilter(const QString& text)
{
    filter_->setWords(text.split(u' ', Qt::SkipEmptyParts));
}

void RecordingView::setPlaceholder(const QString& text)
{
    if (std::exchange(placeholder_, text) != text) {
        viewport()->update();
    }
}

std::vector<KeptRecording> RecordingView::selected() const
{
    QModelIndexList rows = selectionModel()->selectedRows();
    std::ranges::sort(rows, {}, &QModelIndex::row);
    std::vector<KeptRecording> recordings;
    for (const QModelIndex& index : rows) {
        recordings.push_back(at(index.row()));
    }
    return recordings;
}

void RecordingView::select(const std::function<bool(const KeptRecording&)>& wanted)
{
    for (int row = 0; row < filter_->rowCount(); ++row) {
        if (wanted(at(row))) {
            const QModelIndex index = filter_->index(row, RecordingModel::Command);
            selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
            scrollTo(index);
            return;
        }
    }
}

const KeptRecording& RecordingView::at(int row) const
{
    return source_.at(filter_->mapToSource(filter_->index(row, 0)).row());
}

void RecordingView::fitColumns()
{
    setColumnHidden(RecordingModel::Host, !source_.hasOtherHosts());
    const QFontMetrics metrics = fontMetrics();
    for (int column = 0; column < RecordingModel::ColumnCount; ++column) {
        if (column == RecordingModel::Command) {
            continue;
        }
        // From all rows, so that neither scrolling nor the filter moves the columns.
        QSet<QString> texts{source_.headerData(column, Qt::Horizontal, Qt::DisplayRole).toString()};
        for (int row = 0; row < source_.rowCount(); ++row) {
            texts << source_.index(row, column).data().toString();
        }
        int width = 0;
        for (const QString& text : std::as_const(texts)) {
            width = std::max(width, metrics.horizontalAdvance(text));
        }
        const int maxWidth = (column == RecordingModel::Host ? 16 : 32) * metrics.averageCharWidth();
        setColumnWidth(column, std::min(width, maxWidth) + columnGap);
    }
}

void RecordingView::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        emit selectionActivated();
    } else {
        QTreeView::keyPressEvent(event);
    }
}

void RecordingView::paintEvent(QPaintEvent* event)
{
    QTreeView::paintEvent(event);
    if (filter_->rowCount() == 0) {
        QPainter painter(viewport());
        painter.setPen(Theme::current().dimText);
        painter.drawText(viewport()->rect().adjusted(columnGap, 0, -columnGap, 0), Qt::AlignCenter | Qt::TextWordWrap,
                         placeholder_);
    }
}

} // namespace loadline::ui
