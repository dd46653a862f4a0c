#include "ui/timeline/threads/thread_pane.h"

#include "core/history/memory_snapshot.h"
#include "ui/models/threads/thread_model.h"
#include "ui/session/actions.h"
#include "ui/session/time_axis.h"
#include "ui/settings/configuration.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/chart/track_plot.h"
#include "ui/timeline/threads/thread_table.h"
#include "ui/timeline/tracks/notice_row.h"
#include "ui/timeline/tracks/track_header.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QToolButton>

#include <algorithm>

namespace loadline::ui {
namespace {

constexpr int paneMargin = 6;
constexpr int maxPaintedRows = 64;
constexpr auto foldKey = "threads/foldPools";
constexpr auto sortKey = "threads/sortBy";
constexpr auto ascendingKey = "threads/ascending";

std::vector<SourceStatus> threadProblems(const Directory& directory)
{
    const auto status = std::ranges::find(directory.sources(), "thread", &SourceStatus::id);
    if (status == directory.sources().end() || (status->enabled && !status->problem)) {
        return {};
    }
    return {*status};
}

} // namespace

ThreadPane::ThreadPane(ThreadModel& model, TimeAxis& axis, ProcessColors& colors, QWidget* parent)
    : QWidget(parent),
      axis_(axis),
      model_(&model),
      header_(new TrackHeader(axis, this)),
      table_(new ThreadTable(*model_, axis, colors, this)),
      notice_(new NoticeRow(this)),
      filter_(new QLineEdit(header_))
{
    QVBoxLayout* layout = flushColumn(this);
    layout->addWidget(header_, 0, Qt::AlignTop);
    layout->addWidget(table_, 1);
    layout->addWidget(notice_);
    table_->setMinimumHeight(table_->heightFor(1));
    hide();
    addControls();
    keepSortOrder();

    connect(notice_, &NoticeRow::sourcesRequested, this, &ThreadPane::sourcesRequested);
    connect(header_, &TrackHeader::toggled, this, &ThreadPane::showParts);
    connect(model_, &ThreadModel::arranged, this, &ThreadPane::showParts);
    connect(&axis, &TimeAxis::pinChanged, this, &ThreadPane::present);
    connect(&axis, &TimeAxis::changed, this, &ThreadPane::present);
    connect(&axis, &TimeAxis::cursorMoved, this, [this] {
        model_->setInstant(axis_.instant());
        showCounts();
    });
}

ThreadPane::~ThreadPane()
{
    // A table that goes from under the pointer gets a last Leave event, which reaches the model.
    model_->disconnect(this);
    delete table_;
}

void ThreadPane::setThreads(ThreadModel& model, ProcessColors& colors)
{
    std::exchange(model_, &model)->disconnect(this);
    table_->setThreads(model, colors);
    model.setFoldPools(fold_->isChecked());
    filter_->setText(model.filter());
    connect(model_, &ThreadModel::arranged, this, &ThreadPane::showParts);
}

void ThreadPane::addControls()
{
    filter_->setObjectName("threadFilter");
    filter_->setAccessibleName(tr("Filter threads"));
    filter_->setPlaceholderText(tr("Filter threads"));
    filter_->setToolTip(tr("By the name or id of a thread or of its process (Ctrl+Shift+T)"));
    filter_->setClearButtonEnabled(true);
    filter_->setFont(smallFont());
    filter_->setFixedWidth(20 * filter_->fontMetrics().horizontalAdvance(u'0'));
    filter_->installEventFilter(this);
    connect(filter_, &QLineEdit::textChanged, this, [this](const QString& text) { model_->setFilter(text); });

    QAction* find = makeAction(*this, "filterThreads", tr("Filter T&hreads"), tr("Ctrl+Shift+T"));
    connect(find, &QAction::triggered, this, [this] {
        header_->setChecked(true);
        filter_->setFocus(Qt::ShortcutFocusReason);
        filter_->selectAll();
    });

    fold_ = makeAction(*this, "foldPools", tr("Fol&d Thread Pools"), {},
                       tr("Show threads whose names differ only by a number as one row"));
    fold_->setIconText(tr("Fold pools"));
    fold_->setCheckable(true);
    fold_->setChecked(Configuration().value(foldKey).toString() != u"false");
    model_->setFoldPools(fold_->isChecked());
    connect(fold_, &QAction::toggled, this, [this](bool on) {
        Configuration().setValue(foldKey, on);
        model_->setFoldPools(on);
    });
    addActions({find, fold_});
    table_->addAction(fold_);

    auto* button = new QToolButton(header_);
    button->setDefaultAction(fold_);
    button->setAutoRaise(true);
    button->setFont(smallFont());
    button->setFocusPolicy(Qt::TabFocus);
    auto* controls = new QHBoxLayout(header_);
    controls->setContentsMargins(0, 3, paneMargin, 0);
    controls->addStretch();
    for (QWidget* control : std::initializer_list<QWidget*>{filter_, button}) {
        control->setFixedHeight(header_->sizeHint().height() - 4);
        controls->addWidget(control);
        connect(header_, &TrackHeader::toggled, control, &QWidget::setVisible);
    }
    header_->setFixedHeight(header_->sizeHint().height());
    setTabOrder(header_, filter_);
    setTabOrder(filter_, button);
    setTabOrder(button, table_);
}

void ThreadPane::keepSortOrder()
{
    static const QStringList names{"name", "id", "cpu", "wait", "time", "activity"};
    const Configuration stored;
    if (const qsizetype column = names.indexOf(stored.value(sortKey).toString()); column >= 0) {
        const bool ascending = stored.value(ascendingKey).toString() == u"true";
        table_->sortByColumn(static_cast<int>(column), ascending ? Qt::AscendingOrder : Qt::DescendingOrder);
    }
    connect(table_->horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, [](int column, Qt::SortOrder order) {
        Configuration settings;
        settings.setValue(sortKey, names.value(column));
        settings.setValue(ascendingKey, order == Qt::AscendingOrder);
    });
}

bool ThreadPane::eventFilter(QObject* /*watched*/, QEvent* event)
{
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key == Qt::Key_Escape && !filter_->text().isEmpty()) {
        filter_->clear();
        return true;
    }
    if (key == Qt::Key_Escape || key == Qt::Key_Down || key == Qt::Key_Return || key == Qt::Key_Enter) {
        table_->setFocus();
        table_->selectRow(0);
        table_->scrollToTop();
        return true;
    }
    return false;
}

void ThreadPane::showThreads(const std::set<TaskId>& threads)
{
    header_->setChecked(true);
    filter_->clear();
    const std::vector<int> rows = model_->reveal(threads);
    if (rows.empty()) {
        return;
    }
    table_->selectRow(rows.front());
    for (const int row : rows) {
        table_->selectionModel()->select(model_->index(row, 0),
                                         QItemSelectionModel::Select | QItemSelectionModel::Rows);
    }
    table_->scrollTo(model_->index(rows.back(), 0));
    table_->scrollTo(model_->index(rows.front(), 0));
}

void ThreadPane::paint(PlotPainter& painter) const
{
    if (!header_->isHidden()) {
        painter.render(*header_);
        painter.plain().translate(0, header_->height());
    }
    if (!table_->isHidden()) {
        table_->paintRows(painter.plain(), paintedRows());
    }
}

int ThreadPane::paintedHeight() const
{
    return (header_->isHidden() ? 0 : header_->height()) +
           (table_->isHidden() ? 0 : table_->heightFor(paintedRows()) + paneMargin);
}

int ThreadPane::paintedRows() const
{
    return std::min(model_->rowCount(), maxPaintedRows);
}

void ThreadPane::present()
{
    if (axis_.snapshot()) {
        model_->present(axis_.snapshot(), axis_.scale().visible, axis_.instant(), axis_.pinned());
        showParts();
    }
}

void ThreadPane::showParts()
{
    if (!axis_.snapshot()) {
        return;
    }
    const int total = model_->tree().total;
    const auto problems = threadProblems(*axis_.snapshot()->directory());
    const bool anyThreads = total > 0 || model_->unreadableCount() > 0;
    if (!problems.empty()) {
        notice_->set(tr("Threads"), Notice::of(problems));
        notice_->setFixedHeight(notice_->sizeHint().height());
    }
    notice_->setVisible(!problems.empty());
    header_->setVisible(anyThreads);
    header_->setTitleRight(axis_.left());
    table_->setVisible(total > 0 && header_->isChecked());
    table_->setPlaceholder(model_->rowCount() > 0 ? QString() : tr("No thread matches “%1”.").arg(filter_->text()));
    setVisible(anyThreads || !problems.empty());
    showCounts();
    fitHeight();
}

void ThreadPane::setHostName(const QString& name)
{
    host_ = name;
    showCounts();
}

void ThreadPane::showCounts()
{
    const ThreadTree& tree = model_->tree();
    const auto [alive, exited] = model_->counts();
    const auto count = [this](int threads, TimeRange range) {
        static const Metric& cpu = loadline::metric("thread.cpu");
        const bool forgotten = axis_.snapshot() && lacksSeries(*axis_.snapshot(), cpu, range);
        return qualified(QString::number(threads), forgotten ? Qualifier::LowerBound : Qualifier::None);
    };
    const Nanoseconds instant = axis_.snapshot() ? axis_.instant() : Nanoseconds{0};
    QString counts = count(alive, {instant, instant});
    if (exited > 0) {
        counts = tr("%1, and %2 that exited").arg(counts, count(exited, {Nanoseconds{0}, instant}));
    }
    if (tree.matching < tree.total) {
        counts = tr("%1 of %2 match").arg(count(tree.matching, axis_.scale().visible)).arg(tree.total);
    } else if (tree.unwatched > 0) {
        counts = tr("%1; %2 no longer watched").arg(counts).arg(tree.unwatched);
    }
    header_->setTitle(host_.isEmpty() ? tr("Threads") : tr("Threads on %1").arg(host_), counts);
    const int unreadable = model_->unreadableCount();
    header_->setNote(unreadable == 0   ? QString()
                     : unreadable == 1 ? tr("1 thread could not be read")
                                       : tr("%1 threads could not be read").arg(unreadable),
                     true);
}

void ThreadPane::fitHeight()
{
    int height = header_->isHidden() ? 0 : header_->sizeHint().height() + 2;
    height += notice_->isHidden() ? 0 : notice_->sizeHint().height();
    setMaximumHeight(table_->isHidden() ? height : QWIDGETSIZE_MAX);
    const int spareRows = std::clamp(model_->tree().matching - model_->rowCount(), 0, 2); // For a row to open into.
    height += table_->isHidden() ? 0 : table_->heightFor(model_->rowCount() + spareRows) + paneMargin;
    // A change of height would move the rows under the pointer, or the filter while it is typed in.
    if (!table_->isHidden() && model_->held()) {
        return;
    }
    if (!table_->isHidden() && !filter_->text().isEmpty()) {
        height = std::max(height, wantedHeight_);
    }
    if (std::exchange(wantedHeight_, height) != height) {
        layout()->activate();
        emit heightsChanged();
    }
}

} // namespace loadline::ui
