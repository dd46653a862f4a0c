#include "core/collect/wddm/instance_name.h"

#include "core/model/text.h"

#include <algorithm>

namespace loadline::wddm {
namespace {

/// Takes `prefix`, a number and the underscore after it off the start of `text`.
template <typename Number>
std::optional<Number> take(std::string_view& text, std::string_view prefix, int base = 10)
{
    if (!text.starts_with(prefix)) {
        return std::nullopt;
    }
    const std::size_t end = std::min(text.find('_', prefix.size()), text.size());
    const auto number = parseNumber<Number>(text.substr(prefix.size(), end - prefix.size()), base);
    if (number) {
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return number;
}

} // namespace

std::optional<InstanceName> parseInstanceName(std::string_view text)
{
    std::string lowered(text.substr(0, text.find('#'))); // PDH tells equal names apart as "…#1".
    std::ranges::transform(lowered, lowered.begin(), [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    });
    text = lowered;

    const Pid pid = take<Pid>(text, "pid_").value_or(0);
    const auto high = take<std::uint32_t>(text, "luid_0x", 16);
    const auto low = take<std::uint32_t>(text, "0x", 16);
    const auto physical = take<unsigned>(text, "phys_");
    const auto engine = take<unsigned>(text, "eng_");
    constexpr std::string_view typePrefix = "engtype_";
    if (pid < 0 || !high || !low || !physical || (engine ? !text.starts_with(typePrefix) : !text.empty())) {
        return std::nullopt;
    }
    InstanceName name{.pid = pid, .luid = Luid{*high} << 32U | *low, .physical = *physical, .engine = engine};
    if (engine) {
        text.remove_prefix(typePrefix.size());
        name.engineType = text.empty() ? "engine " + std::to_string(*engine) : std::string(text);
    }
    return name;
}

} // namespace loadline::wddm
