#pragma once

#include "core/history/history.h"
#include "ui/feeds/detail_loader.h"
#include "ui/theme/process_colors.h"

namespace loadline::ui {

/// All that a window keeps of what one feed has sent.
class Host final : public QObject {
    Q_OBJECT

public:
    /// Another run, as it is laid over this one's charts.
    struct Baseline {
        /// For each of this host's series, those of the baseline that measure the same.
        using Counterparts = std::map<SeriesId, std::vector<SeriesId>>;

        SnapshotPtr snapshot; ///< Null for none.
        Counterparts counterparts;
        Nanoseconds offset{}; ///< It is drawn this much later than it was recorded.

        bool operator==(const Baseline&) const = default;
    };

    /// `feed` must outlive it. The `hosts` of a window share the memory that one alone would get.
    Host(Feed& feed, std::size_t hosts);

    Feed& feed() const { return feed_; }
    /// Plain text. A live host is called what the user called it.
    QString name() const;
    SnapshotPtr snapshot() const { return history_.snapshot(); }
    bool hasFrames() const { return snapshot()->extent() != TimeRange(); }
    ProcessColors& colors() { return colors_; }
    /// snapshot() as it was when the view was last drawn, so it holds still in a pause. Null until then.
    const SnapshotPtr& shown() const { return shown_; }
    void updateShown() { shown_ = snapshot(); }
    const Baseline& baseline() const { return baseline_; }
    void setBaseline(Baseline baseline);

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
    void unfoldedChanged(bool unfolded);
    void baselineChanged();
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
    SnapshotPtr shown_;
    Baseline baseline_;
    Feed::State state_;
    std::optional<Feed::Storage> storage_;
    bool failed_ = false;
    bool unfolded_ = true;
    bool loading_ = false;
};

} // namespace loadline::ui
