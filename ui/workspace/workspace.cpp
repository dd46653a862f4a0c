#include "ui/workspace/workspace.h"

#include "core/platform/log.h"
#include "ui/desktop/window_memory.h"
#include "ui/feeds/file_feed.h"
#include "ui/feeds/live_feed.h"
#include "ui/launch/recent_launches.h"
#include "ui/main_window.h"
#include "ui/panels/banner.h"
#include "ui/theme/text.h"
#include "ui/workspace/opening.h"
#include "ui/workspace/preferences.h"
#include "ui/workspace/recovery.h"

#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>

namespace loadline::ui {
namespace {

/// An import that cannot tell a log's columns names the option that gives them.
bool needsColumns(const std::exception& error)
{
    return std::string_view(error.what()).find("--columns") != std::string_view::npos;
}

} // namespace

Workspace::Workspace(Settings commandLine) : commandLine_(std::move(commandLine)) {}

Workspace::~Workspace() = default;

MainWindow& Workspace::showLive(std::unique_ptr<LiveFeed> feed, const std::string& spoolFolder)
{
    live_ = feed.get();
    applyPreferences();
    MainWindow& window = show(std::move(feed));
    if (!spoolFolder.empty()) {
        auto* recovery = new Recovery(window, spoolFolder);
        connect(recovery, &Recovery::openRequested, this, [this, recovery](const AbandonedSpool& spool) {
            connect(&showStored(asStoredRecording(spool)), &MainWindow::saved, recovery,
                    [recovery, spool] { recovery->discard(spool); });
        });
    }
    return window;
}

MainWindow& Workspace::showStored(StoredRecording stored)
{
    auto feed = std::make_unique<FileFeed>(std::move(stored));
    feed->start();
    return show(std::move(feed));
}

MainWindow& Workspace::showStored(std::vector<StoredRecording> hosts)
{
    for (StoredRecording& stored : hosts) {
        showStored(std::move(stored));
    }
    return *entries_.back().window;
}

MainWindow& Workspace::showHosts(std::vector<std::unique_ptr<Feed>> feeds)
{
    for (auto& feed : feeds) {
        show(std::move(feed));
    }
    return *entries_.back().window;
}

MainWindow& Workspace::addHost(MainWindow& /*window*/, std::unique_ptr<Feed> feed)
{
    return show(std::move(feed));
}

MainWindow& Workspace::show(std::unique_ptr<Feed> feed)
{
    Entry& entry = entries_.emplace_back(std::move(feed));
    entry.window = std::make_unique<MainWindow>(*entry.feed);
    MainWindow* window = entry.window.get();
    connect(window, &MainWindow::openRequested, this, [this, window](const QStringList& paths) {
        for (const QString& path : paths) {
            open(path, *window);
        }
    });
    connect(window, &MainWindow::preferencesChanged, this, &Workspace::applyPreferences);
    connect(window, &MainWindow::closed, this, [this, window] { remove(window); }, Qt::QueuedConnection);
    emit windowOpened(*window);
    new WindowMemory(*window);
    window->show();
    return *window;
}

void Workspace::remove(const MainWindow* window)
{
    entries_.remove_if([window](const Entry& entry) { return entry.window.get() == window; });
    if (entries_.empty()) {
        emit lastWindowClosed();
    }
}

std::vector<MainWindow*> Workspace::windows() const
{
    std::vector<MainWindow*> all;
    for (const Entry& entry : entries_) {
        all.push_back(entry.window.get());
    }
    return all;
}

void Workspace::open(const QString& path, MainWindow& asker, const QString& columns)
{
    auto* opening = new Opening(path, columns.toStdString(), &asker);
    connect(opening, &Opening::opened, this, [this, path](const StoredRecording& stored) {
        addRecentFile(path);
        showStored(stored);
    });
    connect(opening, &Opening::failed, this, [this, path, &asker, columns](const std::exception& error) {
        log::info(error.what());
        if (needsColumns(error) || !columns.isEmpty()) {
            askForColumns(path, asker, columns, displayText(error.what()));
        } else {
            asker.banner().post(tr("Nothing was opened: %1").arg(displayText(error.what())));
        }
    });
    connect(opening, &Opening::ended, opening, &QObject::deleteLater);
}

void Workspace::askForColumns(const QString& path, MainWindow& asker, const QString& columns, const QString& problem)
{
    auto* dialog = new QInputDialog(&asker);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Name the Columns"));
    dialog->setLabelText(tr("%1\n\nThe fields of the nvidia-smi query that wrote it, in their order:").arg(problem));
    dialog->setTextValue(columns);
    auto* label = dialog->findChild<QLabel*>();
    label->setTextFormat(Qt::PlainText);
    label->setWordWrap(true);
    label->setMinimumWidth(80 * label->fontMetrics().averageCharWidth());
    dialog->findChild<QLineEdit*>()->setPlaceholderText("timestamp,index,utilization.gpu,memory.used");
    connect(dialog, &QInputDialog::textValueSelected, this,
            [this, path, &asker](const QString& chosen) { open(path, asker, chosen); });
    dialog->open();
}

void Workspace::applyPreferences()
{
    const Preferences preferences = Preferences::load();
    if (!preferences.commandLines) {
        RecentLaunches::removeFile();
    }
    if (live_) {
        live_->setSizeCap(preferences.sizeCap);
        Settings settings = live_->settings();
        settings.commandLines = commandLine_.commandLines && preferences.commandLines;
        settings.options.dramPeak =
            commandLine_.options.dramPeak ? commandLine_.options.dramPeak : preferences.dramPeak;
        live_->request(settings);
    }
}

} // namespace loadline::ui
