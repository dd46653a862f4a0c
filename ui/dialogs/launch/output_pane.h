#pragma once

#include <QTabWidget>

namespace loadline::ui {

class JobPage;
class LaunchedJob;

/// A tab for each launch. That of a job that has ended can be closed.
class OutputPane final : public QTabWidget {
    Q_OBJECT

public:
    OutputPane();

    /// Becomes the job's owner and shows it, in the place of `replaced` if there is one.
    void add(LaunchedJob& job, const LaunchedJob* replaced);
    /// In the order of the tabs.
    QList<LaunchedJob*> jobs() const;

signals:
    /// A job has come, gone or changed.
    void changed();
    void againRequested(const loadline::ui::LaunchedJob* job);
    void hideRequested();

private:
    void describe(JobPage& page);
    void discard(JobPage& page);
};

} // namespace loadline::ui
