#pragma once

#include "ui/dialogs/launch/launch_request.h"

#include <QList>

namespace loadline::ui {

/// The last few launches, the newest first. They can hold secrets, so they have a file of their own that only the user
/// can read, and not the settings file, which people copy and publish.
class RecentLaunches {
public:
    /// Reads the file. What is damaged is left out.
    RecentLaunches();

    static QString filePath();
    static void removeFile();

    const QList<LaunchRequest>& all() const { return requests_; }
    /// Remembers it whole for this run. If `lasting`, the file gets it too, but for what looks like a secret.
    void add(const LaunchRequest& request, bool lasting);
    void clear();

private:
    QList<LaunchRequest> requests_;
};

} // namespace loadline::ui
