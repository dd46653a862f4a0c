#pragma once

#include <string>

namespace loadline {

// Loadline's own folders under the user's. None is created here, and each is empty if the user has no home.
std::string stateFolder();
std::string cacheFolder();
std::string dataFolder();

} // namespace loadline
