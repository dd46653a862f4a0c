#include "core/collect/dram/memory_modules.h"

#include "core/model/text.h"

#include <map>

namespace loadline {
namespace {

/// Lines such as "E:MEMORY_DEVICE_0_SIZE=17179869184", written by systemd's dmi_memory_id.
std::vector<MemoryModule> parseUdevRecord(std::string_view text)
{
    constexpr std::string_view prefix = "E:MEMORY_DEVICE_";
    std::map<std::string_view, std::map<std::string_view, std::string_view>> slots;
    for (const std::string_view line : split(text, '\n')) {
        const auto key = line.find('_', prefix.size());
        const auto equals = line.find('=');
        if (line.starts_with(prefix) && key < equals && equals != std::string_view::npos) {
            slots[line.substr(0, key)][line.substr(key + 1, equals - key - 1)] = line.substr(equals + 1);
        }
    }
    std::vector<MemoryModule> modules;
    for (auto& slot : slots) {
        auto& fields = slot.second;
        const auto number = [&](std::string_view key) { return parseNumber<int>(fields[key]).value_or(0); };
        const bool isDram = fields["TYPE"] != "Flash" && !fields["TYPE"].starts_with("Logical non-volatile");
        if (isDram && fields["PRESENT"] != "0" && parseNumber<std::uint64_t>(fields["SIZE"]).value_or(0) > 0) {
            const int configured = number("CONFIGURED_SPEED_MTS");
            modules.push_back({std::string(fields["LOCATOR"]), std::string(fields["BANK_LOCATOR"]),
                               configured > 0 ? configured : number("SPEED_MTS"), number("DATA_WIDTH"),
                               fields["TYPE"] == "DDR5"});
        }
    }
    return modules;
}

/// One SMBIOS structure. Fields that its version of the standard (DMTF DSP0134) lacks read as 0.
struct Structure {
    std::string_view fields;
    std::string_view strings;

    int byte(std::size_t offset) const
    {
        return offset < fields.size() ? static_cast<unsigned char>(fields[offset]) : 0;
    }
    int word(std::size_t offset) const { return byte(offset) + 256 * byte(offset + 1); }
    int knownWord(std::size_t offset) const { return word(offset) == 0xffff ? 0 : word(offset); }
    std::string text(std::size_t offset) const
    {
        const auto all = split(strings, '\0');
        const auto number = static_cast<std::size_t>(byte(offset));
        return number >= 1 && number <= all.size() ? std::string(all[number - 1]) : std::string();
    }
};

std::vector<MemoryModule> parseSmbiosTable(std::string_view table)
{
    enum Offset : std::size_t {
        Length = 1,
        DataWidth = 0x0a,
        Size = 0x0c,
        Locator = 0x10,
        Bank = 0x11,
        MemoryType = 0x12,
        Speed = 0x15,
        ConfiguredSpeed = 0x20
    };
    constexpr int memoryDevice = 17;
    constexpr int flash = 0x09;
    constexpr int nonVolatile = 0x1f;
    constexpr int ddr5 = 0x22;
    constexpr std::size_t headerSize = 4;
    constexpr std::string_view endOfStrings("\0\0", 2);

    std::vector<MemoryModule> modules;
    while (table.size() >= headerSize) {
        const std::size_t length = static_cast<unsigned char>(table[Length]);
        const auto end = table.find(endOfStrings, length);
        if (length < headerSize || end == std::string_view::npos) {
            break;
        }
        const Structure entry{table.substr(0, length), table.substr(length, end - length)};
        const int type = entry.byte(MemoryType);
        if (entry.byte(0) == memoryDevice && entry.word(Size) != 0 && type != flash && type != nonVolatile) {
            const int configured = entry.knownWord(ConfiguredSpeed);
            modules.push_back({entry.text(Locator), entry.text(Bank),
                               configured > 0 ? configured : entry.knownWord(Speed), entry.knownWord(DataWidth),
                               type == ddr5});
        }
        table.remove_prefix(end + endOfStrings.size());
    }
    return modules;
}

} // namespace

std::vector<MemoryModule> readMemoryModules(const FileRoot& root)
{
    auto modules = parseUdevRecord(root.read("/run/udev/data/+dmi:id").valueOr(""));
    return modules.empty() ? parseSmbiosTable(root.read("/sys/firmware/dmi/tables/DMI").valueOr("")) : modules;
}

} // namespace loadline
