#pragma once

#include "core/alerts/alert_engine.h"

#include <QString>

namespace loadline::ui {

// All of these give plain text.

/// "GPU 1", or the id itself for what is no known GPU.
QString deviceLabel(const Directory& directory, const std::string& device);
/// "gpu.utilization below 5 % for 5 min, on GPU 1"
QString conditionText(const AlertRule& rule, const Directory& directory);
/// The rule's name, or else its condition.
QString titleOf(const AlertRule& rule, const Directory& directory);
/// What happened, and to what: "GPU 0 at 97 %, GPU 1 at 99 %, above 95 % of the limit for 5 s"
QString detailOf(const Alert& alert, const Directory& directory);
/// What to correct. Empty for a sound rule.
QString faultText(const AlertRule& rule);

} // namespace loadline::ui
