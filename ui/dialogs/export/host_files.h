#pragma once

#include "ui/widgets/job.h"

#include <QStringList>

#include <vector>

namespace loadline::ui {

/// What goes into the file of one host.
struct HostFile {
    QString host;
    Job::Writer write;
};

/// A path for each of `files`, all different: `%h` in the file name of `pattern` stands for the host, which otherwise
/// goes before the ending. Characters that do not belong in a file name become `_`.
QStringList pathsForHosts(const QString& pattern, const std::vector<HostFile>& files);

/// Writes each file at the path that pathsForHosts() gives it, as writingNewFiles() does.
Job::Work writingHostFiles(const QString& pattern, const std::vector<HostFile>& files);

/// No dialog has asked about `paths`, so it replaces no file. They appear only once all are complete.
Job::Work writingNewFiles(const QStringList& paths, const std::vector<Job::Writer>& writers);

} // namespace loadline::ui
