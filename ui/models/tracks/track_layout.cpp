#include "ui/models/tracks/track_layout.h"

#include "ui/settings/configuration.h"

namespace loadline::ui {
namespace {

/// `order`, and each of the `keys` that it lacks right after the key before it.
QStringList completed(QStringList order, const QStringList& keys)
{
    qsizetype next = 0;
    for (const QString& key : keys) {
        if (!order.contains(key)) {
            order.insert(next, key);
        }
        next = order.indexOf(key) + 1;
    }
    return order;
}

} // namespace

TrackLayout TrackLayout::load()
{
    const Configuration settings;
    const auto list = [&](const char* name) {
        QStringList keys = settings.value(QStringLiteral("tracks/") + name).toStringList();
        keys.removeAll(QString());
        keys.removeDuplicates();
        return keys;
    };
    TrackLayout layout;
    for (const QString& key : list("added")) {
        layout.added.insert(key);
    }
    for (const QString& key : list("hidden")) {
        layout.hidden.insert(key);
    }
    for (const bool isOpen : {true, false}) {
        for (const QString& key : list(isOpen ? "open" : "closed")) {
            layout.open[key] = isOpen;
        }
    }
    for (const QString& entry : list("heights")) {
        if (const int height = entry.section(u' ', 1).toInt(); height > 0 && height <= maxHeight) {
            layout.heights[entry.section(u' ', 0, 0)] = height;
        }
    }
    layout.order = list("order");
    return layout;
}

void TrackLayout::store() const
{
    std::map<QString, QStringList> lists;
    lists["added"] = QStringList(added.begin(), added.end());
    lists["hidden"] = QStringList(hidden.begin(), hidden.end());
    lists["order"] = order;
    for (const auto& [key, isOpen] : open) {
        lists[isOpen ? "open" : "closed"] << key;
    }
    for (const auto& [key, height] : heights) {
        lists["heights"] << key + u' ' + QString::number(height);
    }
    Configuration settings;
    settings.remove("tracks");
    for (const auto& [name, list] : lists) {
        if (!list.isEmpty()) {
            settings.setValue("tracks/" + name, list);
        }
    }
}

std::optional<int> TrackLayout::heightOf(const QString& key) const
{
    const auto found = heights.find(key);
    return found == heights.end() ? std::nullopt : std::optional(found->second);
}

QStringList TrackLayout::sorted(const QStringList& siblings) const
{
    QStringList keys = siblings.size() > 1 ? completed(order, siblings) : siblings;
    keys.removeIf([&](const QString& key) { return !siblings.contains(key); });
    return keys;
}

void TrackLayout::move(const QStringList& siblings, const QString& key, const QString& neighbour, Side side)
{
    if (key != neighbour && siblings.contains(key) && siblings.contains(neighbour)) {
        order = completed(order, siblings);
        order.removeAll(key);
        order.insert(order.indexOf(neighbour) + (side == Side::Below ? 1 : 0), key);
    }
}

} // namespace loadline::ui
