#include "ui/alerts/alert_store.h"

#include "core/model/units.h"
#include "ui/configuration.h"

#include <QCoreApplication>

#include <algorithm>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;

struct AlertStore {
    Q_DECLARE_TR_FUNCTIONS(AlertStore)
};

constexpr auto group = "alerts";

/// In the order of AlertRule::Kind.
QStringList kindNames()
{
    return {"above", "below", "exit"};
}

std::optional<AlertRule> readRule(const QSettings& stored)
{
    const auto text = [&](const char* key) { return stored.value(key).toString().toStdString(); };
    const qsizetype kind = kindNames().indexOf(stored.value("kind").toString());
    if (kind < 0) {
        return std::nullopt;
    }
    AlertRule rule;
    rule.name = text("name");
    rule.enabled = stored.value("enabled").toBool();
    rule.kind = static_cast<AlertRule::Kind>(kind);
    rule.process = text("process");
    if (rule.kind == AlertRule::Kind::Exit) {
        rule.descendants = stored.value("descendants").toBool();
        return rule;
    }
    bool isNumber = false;
    rule.metric = findMetric(text("metric"));
    rule.threshold = stored.value("threshold").toDouble(&isNumber);
    rule.ofLimit = stored.value("ofLimit").toBool();
    rule.hold = parseDuration(text("hold")).value_or(-1s);
    rule.device = text("device");
    rule.part = text("part");
    return isNumber && !faultOf(rule) ? std::optional(rule) : std::nullopt;
}

void writeRule(QSettings& stored, const AlertRule& rule)
{
    const auto setText = [&](const char* key, std::string_view text) {
        stored.setValue(key, QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())));
    };
    setText("name", rule.name);
    stored.setValue("enabled", rule.enabled);
    stored.setValue("kind", kindNames().at(static_cast<int>(rule.kind)));
    setText("process", rule.process);
    if (rule.kind == AlertRule::Kind::Exit) {
        stored.setValue("descendants", rule.descendants);
        return;
    }
    setText("metric", rule.metric->id);
    stored.setValue("threshold", rule.threshold);
    stored.setValue("ofLimit", rule.ofLimit);
    stored.setValue("hold", QString::number(toSeconds(rule.hold), 'f', 3) + u's');
    setText("device", rule.device);
    setText("part", rule.part);
}

} // namespace

std::vector<AlertRule> alertPresets()
{
    std::vector<AlertRule> presets;
    presets.push_back({.name = AlertStore::tr("GPU memory nearly full").toStdString(),
                       .metric = findMetric("gpu.memory.used"),
                       .threshold = 95,
                       .ofLimit = true,
                       .hold = 5s});
    presets.push_back({.name = AlertStore::tr("GPU idle").toStdString(),
                       .kind = AlertRule::Kind::Below,
                       .metric = findMetric("gpu.utilization"),
                       .threshold = 5,
                       .hold = 5min});
    presets.push_back({.name = AlertStore::tr("End of a job").toStdString(), .kind = AlertRule::Kind::Exit});
    return presets;
}

StoredAlerts loadAlertRules()
{
    QSettings stored = configuration();
    StoredAlerts found;
    if (!stored.childGroups().contains(group)) {
        found.rules = alertPresets();
        for (AlertRule& rule : found.rules) {
            rule.enabled = false;
        }
        return found;
    }
    // The entries are taken as they are found, so a damaged count of them loses none.
    stored.beginGroup(group);
    QStringList entries = stored.childGroups();
    std::ranges::stable_sort(entries, {}, [](const QString& entry) { return entry.toInt(); });
    for (const QString& entry : entries) {
        stored.beginGroup(entry);
        if (auto rule = readRule(stored)) {
            found.rules.push_back(std::move(*rule));
        } else {
            ++found.damaged;
        }
        stored.endGroup();
    }
    return found;
}

bool storeAlertRules(const std::vector<AlertRule>& rules)
{
    QSettings stored = configuration();
    stored.remove(group);
    stored.beginWriteArray(group, static_cast<int>(rules.size()));
    for (int index = 0; const AlertRule& rule : rules) {
        stored.setArrayIndex(index++);
        writeRule(stored, rule);
    }
    stored.endArray();
    stored.sync();
    return stored.status() == QSettings::NoError;
}

} // namespace loadline::ui
