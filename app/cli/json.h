#pragma once

#include "core/model/control_characters.h"
#include "core/model/text.h"

#include <nlohmann/json.hpp>

namespace loadline {

using Json = nlohmann::ordered_json;

/// With a line break at its end. JSON itself escapes only the C0 controls, and a parser reads either form alike.
inline std::string jsonText(const Json& document, int indent = 2)
{
    const auto escape = [](char32_t c) { return fmt::format("\\u{:04x}", static_cast<unsigned>(c)); };
    return escapeControls(document.dump(indent, ' ', false, Json::error_handler_t::replace), escape) + "\n";
}

inline Json textOrNull(std::string_view text)
{
    return text.empty() ? Json() : Json(validUtf8(text));
}

} // namespace loadline
