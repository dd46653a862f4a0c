#pragma once

#include "core/history/snapshot.h"
#include "ui/feeds/feed.h"

#include <QStatusBar>

class QLabel;

namespace loadline::ui {

/// How a live recording is doing and what it costs, or where and when a stored one was made; and on the right, the
/// state of a launched command.
class StatusLine final : public QStatusBar {
    Q_OBJECT

public:
    explicit StatusLine(bool live, QWidget* parent = nullptr);

    void setInterval(Nanoseconds interval);
    void setStorage(const Feed::Storage& storage);
    /// What is set and presented next is another host's.
    void forget();
    void present(const Snapshot& snapshot);
    /// `name` is plain text; `status` is none while the command runs.
    void showCommand(const QString& name, std::optional<int> status);

signals:
    void sourcesRequested();

protected:
    void changeEvent(QEvent* event) override;

private:
    void markCommand();
    QString costs(const Snapshot& snapshot) const;
    QString missedTicks(const Snapshot& snapshot) const;
    void findSeries(const Directory& directory);
    void countUnavailable(const Directory& directory);

    bool live_;
    QLabel* lead_;
    QLabel* storage_;
    QLabel* figures_;
    QLabel* sources_;
    QLabel* command_;
    std::optional<int> commandStatus_;
    std::shared_ptr<const Directory> directory_;
    std::optional<SeriesId> ownCpu_;
    std::optional<SeriesId> missedTicks_;
};

} // namespace loadline::ui
