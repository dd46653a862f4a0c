#pragma once

#include "core/platform/files/files.h"

namespace loadline {

/// Whether another file is mounted over this one of /proc, as lxcfs does to show a container its own figures.
bool isMountedOver(const FileRoot& root, std::string_view path);

} // namespace loadline
