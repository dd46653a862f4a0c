#pragma once

#include "core/history/history.h"
#include "ui/feeds/detail_loader.h"
#include "ui/models/processes/process_model.h"
#include "ui/theme/process_colors.h"

namespace loadline::ui {

/// All that a window keeps of what one feed has sent.
class Host final : public QObject {
    Q_OBJECT

public:
    /// `feed` must outlive it. The `hosts` of a window share the memory that one alone would get.
    Host(Feed& feed, std::size_t hosts);

    Feed& feed() const { return feed_; }
    /// Plain text. A live host is called what the user called it.
    QString name() const;
    SnapshotPtr snapshot() const { return history_.snapshot(); }
    bool hasFrames() const { return snapshot()->extent() != TimeRange(); }
    ProcessColors& colors() { return colors_; }
    ProcessModel& processes() { return processes_; }

    Feed::State state() const { return state_; }
    bool failed() const { return failed_; }
    const std::optional<Feed::Storage>& storage() const { return storage_; }

    /// Whether its charts are shown, so that they need the original samples.
    bool unfolded() const { return unfolded_; }
    void setUnfolded(bool unfolded);
    /// Reads back the samples of which memory holds only summaries. With no range, it stops that.
    void loadDetail(std::optional<TimeRange> range, int columns);
    bool loading() const { return loading_; }

signals:
    void historyChanged();
    /// Its charts need drawing again, though nothing new was recorded.
    void detailChanged();
    void loadingChanged();
    /// state(), failed(), storage() or the feed's settings.
    void statusChanged();
    void warning(const QString& message);
    void recovered(const QString& message);

private:
    void connectHistory();
    void connectStatus();

    Feed& feed_;
    HistoryLimits limits_;
    History history_;
    DetailLoader loader_;
    ProcessColors colors_;
    ProcessModel processes_;
    Feed::State state_;
    std::optional<Feed::Storage> storage_;
    bool failed_ = false;
    bool unfolded_ = true;
    bool loading_ = false;
};

} // namespace loadline::ui
