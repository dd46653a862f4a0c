#pragma once

#include <QVariantMap>

namespace loadline::ui {

/// The user's settings. Anything may be in them, so check each value that is read, and fall back to its default.
///
/// A thread of its own reads and writes the file. While its disk is stalled, the values are those last seen, with the
/// changes since, and nobody waits. Only the program's first read waits for as long as it takes, since a default could
/// record or delete what the user has ruled out.
class Configuration {
public:
    Configuration();
    Configuration(const Configuration&) = delete;
    Configuration& operator=(const Configuration&) = delete;
    ~Configuration();

    static QString filePath();

    QVariant value(const QString& key, const QVariant& fallback = {}) const { return values_.value(key, fallback); }
    QStringList keys() const { return values_.keys(); }
    void setValue(const QString& key, const QVariant& value);
    /// With all keys below it. An empty one removes everything.
    void remove(const QString& key);
    /// Writes the changes, as the destructor does. False if that failed.
    bool sync();

private:
    QVariantMap values_;
    QList<std::pair<QString, QVariant>> changes_; ///< An invalid value removes.
};

} // namespace loadline::ui
