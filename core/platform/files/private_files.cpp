#include "core/platform/files/private_files.h"

#include <algorithm>
#include <random>

namespace loadline {

std::string randomName()
{
    constexpr std::string_view symbols = "0123456789abcdefghijklmnopqrstuvwxyz";
    std::random_device device;
    std::uniform_int_distribution<std::size_t> choose(0, symbols.size() - 1);
    std::string name(8, '\0');
    std::ranges::generate(name, [&] { return symbols[choose(device)]; });
    return name;
}

} // namespace loadline
