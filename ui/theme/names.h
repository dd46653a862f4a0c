#pragma once

#include "core/model/directory.h"

#include <QString>

namespace loadline::ui {

/// "2", or "2.1" for a part of GPU 2.
QString deviceNumber(const Directory& directory, const DeviceInfo& device);

bool isCgroupPath(std::string_view part);
/// An engine, a sensor or a cause: "power cap" for "power-cap". A cgroup's path stays as it is.
QString partName(std::string_view part);

/// Stands for the name of a process that has none, and says why.
QString namelessLabel();
QString whyNameless();

} // namespace loadline::ui
