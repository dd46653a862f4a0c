#include "ui/dialogs/alerts/alert_store.h"

#include "core/model/units.h"
#include "ui/settings/configuration.h"

#include <QCoreApplication>

#include <algorithm>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

struct AlertStore {
    Q_DECLARE_TR_FUNCTIONS(AlertStore)
};

constexpr auto group = "alerts/";

/// In the order of AlertRule::Kind.
QStringList kindNames()
{
    return {"above", "below", "exit"};
}

std::optional<AlertRule> readRule(const Configuration& stored, const QString& entry)
{
    const auto value = [&](const char* key) { return stored.value(entry + key); };
    const auto text = [&](const char* key) { return value(key).toString().toStdString(); };
    const qsizetype kind = kindNames().indexOf(value("kind").toString());
    if (kind < 0) {
        return std::nullopt;
    }
    AlertRule rule;
    rule.name = text("name");
    rule.enabled = value("enabled").toBool();
    rule.kind = static_cast<AlertRule::Kind>(kind);
    rule.process = text("process");
    if (rule.kind == AlertRule::Kind::Exit) {
        rule.descendants = value("descendants").toBool();
        return rule;
    }
    bool isNumber = false;
    rule.metric = findMetric(text("metric"));
    rule.threshold = value("threshold").toDouble(&isNumber);
    rule.ofLimit = value("ofLimit").toBool();
    rule.hold = parseDuration(text("hold")).value_or(-1s);
    rule.device = text("device");
    rule.part = text("part");
    return isNumber && !faultOf(rule) ? std::optional(rule) : std::nullopt;
}

void writeRule(Configuration& stored, const QString& entry, const AlertRule& rule)
{
    const auto setValue = [&](const char* key, const QVariant& value) { stored.setValue(entry + key, value); };
    const auto setText = [&](const char* key, std::string_view text) {
        setValue(key, QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())));
    };
    setText("name", rule.name);
    setValue("enabled", rule.enabled);
    setValue("kind", kindNames().at(static_cast<int>(rule.kind)));
    setText("process", rule.process);
    if (rule.kind == AlertRule::Kind::Exit) {
        setValue("descendants", rule.descendants);
        return;
    }
    setText("metric", rule.metric->id.text());
    setValue("threshold", rule.threshold);
    setValue("ofLimit", rule.ofLimit);
    setValue("hold", QString::number(toSeconds(rule.hold), 'f', 3) + u's');
    setText("device", rule.device);
    setText("part", rule.part);
}

} // namespace

std::vector<AlertRule> alertPresets()
{
    std::vector<AlertRule> presets;
    presets.push_back({.name = AlertStore::tr("GPU memory nearly full").toStdString(),
                       .metric = &metric("gpu.memory.used"),
                       .threshold = 95,
                       .ofLimit = true,
                       .hold = 5s});
    presets.push_back({.name = AlertStore::tr("GPU idle").toStdString(),
                       .kind = AlertRule::Kind::Below,
                       .metric = &metric("gpu.utilization"),
                       .threshold = 5,
                       .hold = 5min});
    presets.push_back({.name = AlertStore::tr("End of a job").toStdString(), .kind = AlertRule::Kind::Exit});
    return presets;
}

StoredAlerts loadAlertRules()
{
    const Configuration stored;
    StoredAlerts found;
    QStringList entries = stored.keys();
    entries.removeIf([](const QString& key) { return !key.startsWith(group); });
    if (entries.isEmpty()) {
        found.rules = alertPresets();
        for (AlertRule& rule : found.rules) {
            rule.enabled = false;
        }
        return found;
    }
    // The entries are taken as they are found, so a damaged count of them loses none.
    for (QString& entry : entries) {
        entry.truncate(entry.lastIndexOf(u'/') + 1);
    }
    entries.removeDuplicates();
    entries.removeAll(group);
    std::ranges::stable_sort(entries, {}, [](const QString& entry) { return entry.section(u'/', 1, 1).toInt(); });
    for (const QString& entry : entries) {
        if (auto rule = readRule(stored, entry)) {
            found.rules.push_back(std::move(*rule));
        } else {
            ++found.damaged;
        }
    }
    return found;
}

bool storeAlertRules(const std::vector<AlertRule>& rules)
{
    Configuration stored;
    stored.remove(QString(group).chopped(1));
    stored.setValue(QString(group) + "size", static_cast<int>(rules.size())); // As in an array of QSettings.
    for (int index = 0; const AlertRule& rule : rules) {
        writeRule(stored, group + QString::number(++index) + u'/', rule);
    }
    return stored.sync();
}

} // namespace loadline::ui
