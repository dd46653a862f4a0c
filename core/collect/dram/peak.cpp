#include "core/collect/dram/peak.h"

#include "core/collect/dram/memory_modules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <optional>
#include <set>
#include <span>

namespace loadline {
namespace {

constexpr int maxDimmsPerChannel = 3;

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

/// "CPU1 NODE0 " of "CPU 1_NODE0_DIMM3": the parts of a label that name a socket or a controller.
std::string controllerIn(std::string_view text)
{
    constexpr auto words = std::to_array<std::string_view>({"CPU", "PROC", "P", "SOCKET", "NODE", "CONTROLLER", "IMC"});
    std::string found;
    for (auto start = text.find_first_of(letters); start != std::string_view::npos;) {
        const auto end = std::min(text.find_first_not_of(letters, start), text.size());
        const std::string_view word = text.substr(start, end - start);
        const std::string_view rest = text.substr(std::min(text.find_first_not_of(" _-#", end), text.size()));
        const std::string_view number = rest.substr(0, rest.find_first_not_of(digits));
        if (!number.empty() && std::ranges::count(words, word) > 0) {
            found += fmt::format("{}{} ", word, number);
        }
        start = text.find_first_of(letters, end);
    }
    return found;
}

/// A name that the slots of one channel share, or nothing. Either label may hold any part of it.
std::string channelOf(const MemorySlot& slot)
{
    const std::string locator = upperCase(slot.locator);
    const std::string bank = upperCase(slot.bank);
    const std::string channel =
        fmt::format("{}{}{}", upToChannel(locator), upToChannel(bank), upToChannelLetter(locator));
    return channel.empty() ? "" : controllerIn(locator) + controllerIn(bank) + channel;
}

/// The number of channels that hold a DIMM, if the slots' labels tell.
std::optional<int> labelledChannels(std::span<const MemorySlot> slots, int sockets)
{
    using Channel = std::pair<std::string, int>; // Its name, and how often its slot's label has come before.
    std::map<std::pair<std::string, std::string>, int> repeats;
    std::map<Channel, int> slotCounts;
    std::set<Channel> populated;
    for (const MemorySlot& slot : slots) {
        const bool holdsDimm = slot.kind == MemorySlot::Kind::Dimm;
        const std::string name = channelOf(slot);
        if (name.empty() && holdsDimm) {
            return std::nullopt;
        }
        if (!name.empty()) {
            const Channel channel{name, repeats[{name, slot.locator}]++};
            ++slotCounts[channel];
            if (holdsDimm) {
                populated.insert(channel);
            }
        }
    }
    // A label that comes again is the next socket's. Dell's "DIMM_A1" to "DIMM_A12" only look like one channel.
    const bool believable = std::ranges::all_of(populated, [&](const Channel& channel) {
        return channel.second < sockets && slotCounts[channel] <= maxDimmsPerChannel;
    });
    return believable ? std::optional(static_cast<int>(populated.size())) : std::nullopt;
}

/// The width of all populated channels together and how it is known, or 0 and why it is not.
struct BusWidth {
    int bits = 0;
    std::string_view basis;
};

/// The lesser of two counts, of which 0 is unknown.
int minKnown(int one, int other)
{
    return one > 0 && other > 0 ? std::min(one, other) : std::max(one, other);
}

/// In MT/s. SMBIOS before 3.1 asked for MHz, and some firmware gives DDR4's clock, which is half the transfer rate.
int transferRate(const MemorySlot& module, CpuModel::Vendor vendor)
{
    const int given = module.configuredSpeed > 0 ? module.configuredSpeed : module.ratedSpeed;
    // Zen runs DDR4 at 1866 MT/s or more. Older Xeons really do slow it to 1600 or 1333.
    const bool isClock =
        vendor == CpuModel::Vendor::Intel ? given < 1600 && std::abs(2 * given - module.ratedSpeed) <= 2 : given < 1866;
    return module.ddr4 && isClock ? 2 * given : given;
}

BusWidth widthOfDimms(std::span<const MemorySlot> slots, int modules, const MemoryControllers& controllers)
{
    const int most = controllers.maxChannels;
    const int counted = controllers.activeChannels > 0 ? minKnown(controllers.activeChannels, most) : 0;
    if (counted > modules) {
        return {0, "more channels see traffic than the firmware lists memory modules"};
    }
    if (const auto labelled = labelledChannels(slots, controllers.sockets)) {
        if (counted > 0 && counted != minKnown(*labelled, most)) {
            return {0, "the slots' labels and the counters disagree on the number of channels"};
        }
        return {minKnown(*labelled, most) * channelBits, "the slots' labels"};
    }
    if (modules == 1) {
        return {channelBits, "the only module"};
    }
    if (counted > 0) {
        if (modules > maxDimmsPerChannel * counted) {
            return {0, "the firmware lists more memory modules than the counted channels can hold"};
        }
        return {counted * channelBits, "the channels whose counters see traffic"};
    }
    if (most > 0) {
        const auto divideUp = [](int whole, int part) { return (whole + part - 1) / part; };
        const int fewest = divideUp(modules, divideUp(static_cast<int>(slots.size()), most));
        if (fewest == std::min(modules, most)) {
            return {fewest * channelBits, "the number of slots and the processor's channels"};
        }
    }
    return {0, "the firmware's table does not say which memory modules share a channel"};
}

/// Firmware may give each 16-bit device the width of a channel, or list only some of the devices.
BusWidth widthOfSoldered(std::span<const MemorySlot> modules, const MemoryControllers& controllers)
{
    constexpr int commonBusBits = 128;
    int claimed = 0;
    for (const MemorySlot& module : modules) {
        if (module.dataBits <= 0) {
            return {0, "the firmware's table does not give the memory's width"};
        }
        claimed += module.dataBits;
    }
    // A device that is wider than any channel stands for the whole bus of a socket.
    if (modules.front().dataBits > channelBitsWithEcc) {
        return {minKnown(claimed, controllers.maxChannels * channelBits), "the devices' widths"};
    }
    const int bus = minKnown(controllers.activeChannels, controllers.maxChannels) * channelBits;
    if (bus > 0 && claimed >= bus) {
        return {bus, "the memory controllers' width"};
    }
    if (bus == 0 && claimed <= commonBusBits) {
        return {claimed, "the devices' widths"};
    }
    return {0, "the memory controllers do not confirm the width that the firmware gives for the soldered memory"};
}

PeakEstimate unknownPeak(std::string_view why)
{
    return {
        Gap{GapReason::Unsupported, std::string(why),
            "Give the peak yourself, as in --dram-peak 57.6GB/s; \"loadline-cli doctor --measure-dram\" measures one."},
        fmt::format("unknown: {}", why)};
}

} // namespace

PeakEstimate estimatePeak(std::span<const MemorySlot> slots, const MemoryControllers& controllers)
{
    std::vector<MemorySlot> modules;
    int rate = 0; // All channels run at the rate of the slowest module.
    for (const MemorySlot& slot : slots) {
        if (slot.kind == MemorySlot::Kind::Dimm || slot.kind == MemorySlot::Kind::Soldered) {
            const int own = transferRate(slot, controllers.vendor);
            rate = modules.empty() ? own : std::min(rate, own);
            modules.push_back(slot);
        }
    }
    if (rate <= 0) {
        return unknownPeak("the memory's speed cannot be read from the firmware's table");
    }
    const BusWidth width = std::ranges::count(modules, MemorySlot::Kind::Soldered, &MemorySlot::kind) > 0
                               ? widthOfSoldered(modules, controllers)
                               : widthOfDimms(slots, static_cast<int>(modules.size()), controllers);
    if (width.bits == 0) {
        return unknownPeak(width.basis);
    }
    const double peak = rate * 1e6 * width.bits / 8;
    return {{peak, Qualifier::Approximate},
            fmt::format("{:.1f} GB/s: {} MT/s on {} bits, going by {} (devices in the firmware's table: {})",
                        peak / 1e9, rate, width.bits, width.basis, modules.size())};
}

} // namespace loadline
