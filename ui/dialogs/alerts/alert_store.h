#pragma once

#include "core/alerts/alert_rule.h"

namespace loadline::ui {

std::vector<AlertRule> alertPresets();

struct StoredAlerts {
    std::vector<AlertRule> rules;
    int damaged = 0; ///< Entries that were left out.
};

/// Until some have been stored, the presets, switched off.
StoredAlerts loadAlertRules();
/// False if the settings file could not be written.
bool storeAlertRules(const std::vector<AlertRule>& rules);

} // namespace loadline::ui
