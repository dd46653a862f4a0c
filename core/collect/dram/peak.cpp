#include "core/collect/dram/peak.h"

#include <algorithm>
#include <map>

namespace loadline {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

std::string upperCase(std::string text)
{
    for (char& character : text) {
        character = character >= 'a' && character <= 'z' ? static_cast<char>(character - 'a' + 'A') : character;
    }
    return text;
}

/// "P0_NODE0_CHANNEL1" of "P0_NODE0_CHANNEL1_DIMM0". Empty if the text names no channel.
std::string_view upToChannel(std::string_view text)
{
    constexpr std::string_view word = "CHANNEL";
    const auto found = text.find(word);
    const auto name = found == std::string_view::npos ? found : text.find_first_not_of(" _-", found + word.size());
    if (name == std::string_view::npos) {
        return {};
    }
    return text.substr(0, digits.find(text[name]) == std::string_view::npos ? name + 1
                                                                            : text.find_first_not_of(digits, name));
}

/// "CPU1_DIMM_A" of "CPU1_DIMM_A2". Empty for "DIMM2", and for a bare "A2", whose letter is the socket on Dell servers.
std::string_view upToChannelLetter(std::string_view text)
{
    if (text.size() < 3 || digits.find(text.back()) == std::string_view::npos ||
        letters.find(text[text.size() - 2]) == std::string_view::npos) {
        return {};
    }
    const std::string_view before = text.substr(0, text.size() - 2);
    const bool standsAlone = before.ends_with("DIMM") || letters.find(before.back()) == std::string_view::npos;
    return standsAlone ? text.substr(0, text.size() - 1) : std::string_view();
}

/// A name that the modules of one channel share. Where the labels tell nothing, each module gets its own.
std::string channelOf(const MemoryModule& module, std::size_t index)
{
    const std::string locator = upperCase(module.locator);
    const std::string bank = upperCase(module.bank);
    for (const std::string_view name : {upToChannel(locator), upToChannel(bank), upToChannelLetter(locator)}) {
        if (!name.empty()) {
            return std::string(name);
        }
    }
    return std::to_string(index);
}

} // namespace

Reading estimatePeak(std::span<const MemoryModule> modules)
{
    constexpr int widestChannel = 64; // More is ECC. Some firmware gives only one of a DDR5 module's two halves.
    std::map<std::string, double> channels;
    for (std::size_t index = 0; index < modules.size(); ++index) {
        const MemoryModule& module = modules[index];
        const int bits = module.ddr5 ? widestChannel : std::min(module.dataBits, widestChannel);
        if (module.megatransfers <= 0 || bits <= 0) {
            channels.clear(); // The rest would pass for the whole.
            break;
        }
        const double rate = module.megatransfers * 1e6 * bits / 8;
        double& slowest = channels.try_emplace(channelOf(module, index), rate).first->second;
        slowest = std::min(slowest, rate);
    }
    if (channels.empty()) {
        return Gap{GapReason::Unsupported, "the memory's speed and width cannot be read from the firmware's table",
                   "Give the peak yourself, as in --dram-peak 57.6GB/s."};
    }
    double peak = 0;
    for (const auto& [name, rate] : channels) {
        peak += rate;
    }
    return {peak, Qualifier::Approximate};
}

} // namespace loadline
