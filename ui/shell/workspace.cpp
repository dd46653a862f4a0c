#include "ui/shell/workspace.h"

#include "core/formats/open_recording.h"
#include "core/platform/system/log.h"
#include "ui/dialogs/launch/recent_launches.h"
#include "ui/dialogs/opening.h"
#include "ui/feeds/file_feed.h"
#include "ui/feeds/live_feed.h"
#include "ui/settings/preferences.h"
#include "ui/shell/earlier_control.h"
#include "ui/shell/main_window.h"
#include "ui/shell/window_memory.h"
#include "ui/sidebar/earlier/recording_library.h"
#include "ui/theme/text.h"
#include "ui/widgets/banner.h"

#include <QInputDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTimer>

#include <algorithm>

namespace loadline::ui {
namespace {

/// A closed recording is kept on a thread of its own, which first writes its end.
constexpr std::chrono::seconds keepDelay{1};

bool needsColumns(const std::exception& error)
{
    return dynamic_cast<const UnknownColumns*>(&error) != nullptr;
}

void reportNotOpened(const MainWindow& asker, const std::exception& error)
{
    asker.banner().post(Workspace::tr("Nothing was opened: %1").arg(displayText(error.what())));
}

} // namespace

Workspace::Entry::~Entry()
{
    for (const auto& feed : feeds) {
        feed->shortenReadTimeout();
    }
}

Workspace::Workspace(Settings commandLine)
    : commandLine_(std::move(commandLine)), library_(std::make_unique<RecordingLibrary>(KeptRecordings::ofUser()))
{
    connect(library_.get(), &RecordingLibrary::limitsChanged, this, &Workspace::applyKeptLimits);
}

Workspace::~Workspace()
{
    applyKeptLimits();
}

MainWindow& Workspace::showLive(std::unique_ptr<LiveFeed> feed)
{
    applyPreferences();
    return show(std::move(feed));
}

MainWindow& Workspace::showStored(StoredRecording stored)
{
    return showStored(std::vector{std::move(stored)});
}

MainWindow& Workspace::showStored(std::vector<StoredRecording> hosts)
{
    std::vector<std::unique_ptr<Feed>> feeds;
    feeds.reserve(hosts.size());
    for (StoredRecording& stored : hosts) {
        feeds.emplace_back(std::make_unique<FileFeed>(std::move(stored)))->start();
    }
    return showHosts(std::move(feeds));
}

MainWindow& Workspace::addHost(MainWindow& window, std::unique_ptr<Feed> feed)
{
    const auto entry = std::ranges::find(entries_, &window, [](const Entry& each) { return each.window.get(); });
    if (entry == entries_.end() || !feed->abilities().live || !window.canJoin(*feed)) {
        return show(std::move(feed));
    }
    applyPreferencesTo(*feed);
    window.addHost(*entry->feeds.emplace_back(std::move(feed)));
    return window;
}

MainWindow& Workspace::show(std::unique_ptr<Feed> feed)
{
    std::vector<std::unique_ptr<Feed>> feeds;
    feeds.push_back(std::move(feed));
    return showHosts(std::move(feeds));
}

MainWindow& Workspace::showHosts(std::vector<std::unique_ptr<Feed>> feeds)
{
    Entry& entry = entries_.emplace_back(std::move(feeds));
    std::vector<Feed*> shown;
    for (const auto& feed : entry.feeds) {
        applyPreferencesTo(*feed);
        shown.push_back(feed.get());
    }
    entry.window = std::make_unique<MainWindow>(shown);
    MainWindow* window = entry.window.get();
    connect(window, &MainWindow::openRequested, this,
            [this, window](const QStringList& paths) { open(paths, *window); });
    connect(new EarlierControl(*library_, *window), &EarlierControl::openRequested, this,
            [this, window](const std::vector<RecordingFile>& files) { openKept(files, *window); });
    connect(window, &MainWindow::hostRemoved, this, [this, &entry](const Feed& removed) {
        applyKeptLimits();
        std::erase_if(entry.feeds, [&removed](const auto& feed) { return feed.get() == &removed; });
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
    applyKeptLimits();
    entries_.remove_if([window](const Entry& entry) { return entry.window.get() == window; });
    if (entries_.empty()) {
        emit lastWindowClosed();
    } else {
        QTimer::singleShot(keepDelay, library_.get(), &RecordingLibrary::refresh);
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

void Workspace::open(const QStringList& paths, MainWindow& asker, const QString& columns)
{
    auto* opening = new Opening(filesAt(paths), columns.toStdString(), &asker);
    connect(opening, &Opening::hostsOpened, this, [this, paths](const std::vector<StoredRecording>& hosts) {
        std::ranges::for_each(paths, addRecentFile);
        showStored(hosts);
    });
    connect(opening, &Opening::failed, this, [this, paths, &asker, columns](const std::exception& error) {
        log::info(error.what());
        if (needsColumns(error) || !columns.isEmpty()) {
            askForColumns(paths, asker, columns, displayText(error.what()));
        } else {
            reportNotOpened(asker, error);
        }
    });
    connect(opening, &Opening::ended, opening, &QObject::deleteLater);
}

void Workspace::openKept(const std::vector<RecordingFile>& files, MainWindow& asker)
{
    auto* opening = new Opening(files, {}, &asker);
    connect(opening, &Opening::hostsOpened, this,
            [this](const std::vector<StoredRecording>& hosts) { showStored(hosts); });
    connect(opening, &Opening::failed, this, [&asker](const std::exception& error) { reportNotOpened(asker, error); });
    connect(opening, &Opening::ended, opening, &QObject::deleteLater);
}

void Workspace::askForColumns(const QStringList& paths, MainWindow& asker, const QString& columns,
                              const QString& problem)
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
            [this, paths, &asker](const QString& chosen) { open(paths, asker, chosen); });
    dialog->open();
}

/// Also before a feed closes: with limits that another Loadline has raised since, it would delete recordings.
void Workspace::applyKeptLimits() const
{
    const KeptLimits limits = loadKeptLimits();
    for (const Entry& entry : entries_) {
        for (const auto& feed : entry.feeds) {
            feed->setKeptLimits(limits);
        }
    }
}

void Workspace::applyPreferences() const
{
    for (const Entry& entry : entries_) {
        for (const auto& feed : entry.feeds) {
            applyPreferencesTo(*feed);
        }
    }
    if (!Preferences::load().commandLines) {
        RecentLaunches::removeFile();
    }
}

void Workspace::applyPreferencesTo(Feed& feed) const
{
    if (!feed.abilities().live) {
        return;
    }
    const Preferences preferences = Preferences::load();
    feed.setSizeCap(preferences.sizeCap);
    feed.setKeptLimits(loadKeptLimits());
    Settings settings = feed.settings();
    settings.commandLines = commandLine_.commandLines && preferences.commandLines;
    if (feed.abilities().launching) { // The peak in the preferences is this machine's.
        settings.options.dramPeak =
            commandLine_.options.dramPeak ? commandLine_.options.dramPeak : preferences.dramPeak;
    }
    feed.request(settings);
}

} // namespace loadline::ui
