#include "ui/settings/configuration.h"

#include "core/platform/system/worker.h"

#include <QSettings>

#include <cstdlib>
#include <mutex>

namespace loadline::ui {
namespace {

using Changes = QList<std::pair<QString, QVariant>>;

constexpr std::chrono::milliseconds stallTimeout{500};
constexpr std::chrono::seconds exitTimeout{2};

QSettings openSettings()
{
    return {QSettings::IniFormat, QSettings::UserScope, "loadline", "loadline"};
}

void applyChange(QVariantMap& values, const QString& key, const QVariant& value)
{
    if (value.isValid()) {
        values.insert(key, value);
        return;
    }
    const QString below = key.isEmpty() ? key : key + u'/';
    values.removeIf([&](QVariantMap::iterator each) { return each.key() == key || each.key().startsWith(below); });
}

class SettingsFile {
public:
    /// Never destroyed, since its thread may be stuck in the disk at exit.
    static SettingsFile& instance()
    {
        static auto* const file = new SettingsFile;
        return *file;
    }

    /// Writes `changes` and reads what other programs have changed. False if the write failed in time to tell.
    bool exchange(const Changes& changes)
    {
        std::unique_lock lock(mutex_);
        const auto now = std::chrono::steady_clock::now();
        if (pending_ == 0) {
            deadline_ = now + stallTimeout;
        } else if (changes.isEmpty()) {
            return true;
        }
        for (const auto& [key, value] : changes) {
            applyChange(values_, key, value);
        }
        ++pending_;
        auto written = worker_.run([this, changes] { return writeAndRead(changes); });
        const auto timeout = deadline_ - now;
        lock.unlock();
        return !isReady(written, timeout) || written.get();
    }

    QVariantMap values()
    {
        const std::scoped_lock lock(mutex_);
        return values_;
    }

private:
    SettingsFile() : pending_(1)
    {
        worker_.run([this] { writeAndRead({}); }).get();
        std::atexit([] { isReady(instance().worker_.run([] {}), exitTimeout); });
    }

    bool writeAndRead(const Changes& changes)
    {
        QSettings stored = openSettings();
        for (const auto& [key, value] : changes) {
            value.isValid() ? stored.setValue(key, value) : stored.remove(key);
        }
        stored.sync();
        // A damaged file is written anew.
        const bool written = changes.isEmpty() || (stored.isWritable() && stored.status() != QSettings::AccessError);
        QVariantMap values;
        for (const QString& key : stored.allKeys()) {
            values.insert(key, stored.value(key));
        }
        const std::scoped_lock lock(mutex_);
        if (--pending_ == 0) { // Otherwise the file lacks later changes.
            values_ = std::move(values);
        }
        return written;
    }

    std::mutex mutex_;
    QVariantMap values_;
    int pending_;
    std::chrono::steady_clock::time_point deadline_; ///< For all that is pending.
    Worker worker_{"settings"};
};

} // namespace

Configuration::Configuration()
{
    SettingsFile::instance().exchange({});
    values_ = SettingsFile::instance().values();
}

Configuration::~Configuration()
{
    sync();
}

QString Configuration::filePath()
{
    return openSettings().fileName();
}

void Configuration::setValue(const QString& key, const QVariant& value)
{
    applyChange(values_, key, value);
    changes_.emplace_back(key, value);
}

void Configuration::remove(const QString& key)
{
    setValue(key, {});
}

bool Configuration::sync()
{
    return changes_.isEmpty() || SettingsFile::instance().exchange(std::exchange(changes_, {}));
}

} // namespace loadline::ui
