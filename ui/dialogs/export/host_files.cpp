#include "ui/dialogs/export/host_files.h"

#include "core/model/error.h"
#include "core/platform/files/output_file.h"

#include <QCoreApplication>
#include <QFile>
#include <QFileInfo>
#include <QRegularExpression>

#include <list>

namespace loadline::ui {
namespace {

struct HostFilesText {
    Q_DECLARE_TR_FUNCTIONS(HostFilesText)
};

QString safeName(const QString& host)
{
    static const QRegularExpression unsafe(QStringLiteral(R"(^[.-]|[^\p{L}\p{N}._@-])"));
    constexpr qsizetype longest = 64;
    return host.isEmpty() ? QStringLiteral("host") : host.left(longest).replace(unsafe, QStringLiteral("_"));
}

} // namespace

QStringList pathsForHosts(const QString& pattern, const std::vector<HostFile>& files)
{
    const auto placeholder = QStringLiteral("%h");
    QString name = QFileInfo(pattern).fileName();
    const QString folder = pattern.chopped(name.size());
    if (!name.contains(placeholder)) {
        const qsizetype dot = name.lastIndexOf(u'.');
        name.insert(dot > 0 ? dot : name.size(), u'-' + placeholder);
    }
    QStringList paths;
    for (const HostFile& file : files) {
        const QString host = safeName(file.host);
        QString path = folder + QString(name).replace(placeholder, host);
        for (int number = 2; paths.contains(path, Qt::CaseInsensitive); ++number) {
            path = folder + QString(name).replace(placeholder, host + u'-' + QString::number(number));
        }
        paths << path;
    }
    return paths;
}

Job::Work writingHostFiles(const QString& pattern, const std::vector<HostFile>& files)
{
    std::vector<Job::Writer> writers;
    std::ranges::transform(files, std::back_inserter(writers), &HostFile::write);
    return writingNewFiles(pathsForHosts(pattern, files), writers);
}

Job::Work writingNewFiles(const QStringList& paths, const std::vector<Job::Writer>& writers)
{
    return [paths, writers](const std::stop_token& stop, const Job::Progress& progress) {
        if (const auto taken = std::ranges::find_if(paths, [](const QString& path) { return QFileInfo::exists(path); });
            taken != paths.end()) {
            throw Failure(HostFilesText::tr("%1 is there already; choose another name").arg(*taken).toStdString());
        }
        std::list<OutputFile> outputs;
        for (const Job::Writer& write : writers) {
            const auto done = std::ssize(outputs);
            OutputFile& output = outputs.emplace_back(QFile::encodeName(paths.at(done)).toStdString(),
                                                      OutputFile::Mode::WhenComplete, /*force=*/false);
            const auto share = [&](double own) {
                progress((static_cast<double>(done) + own) / static_cast<double>(writers.size()));
            };
            if (!write(output, stop, share) || stop.stop_requested()) {
                return false;
            }
        }
        for (OutputFile& output : outputs) {
            output.finish();
        }
        return true;
    };
}

} // namespace loadline::ui
