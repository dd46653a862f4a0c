#include "core/formats/prometheus/page.h"

#include "core/model/control_characters.h"

#include <fmt/format.h>

#include <cmath>

namespace loadline::prometheus {
namespace {

/// The format has these three escapes and no others; a help text has none for the quote.
void appendEscaped(std::string& out, std::string_view text, bool quoted)
{
    for (const char letter : text) {
        if (letter == '\n' || letter == '\\' || (quoted && letter == '"')) {
            out += '\\';
        }
        out += letter == '\n' ? 'n' : letter;
    }
}

std::string written(const Labels& labels)
{
    std::string out;
    for (const auto& [key, value] : labels) {
        out += out.empty() ? '{' : ',';
        out.append(key).append("=\"");
        // Label values end up in terminals and dashboards, which would act on control characters.
        appendEscaped(out, escapeControls(value), true);
        out += '"';
    }
    return out.empty() ? out : out + '}';
}

/// A double holds 15 digits for certain, so 93.07 % is 0.9307. Whole numbers keep all of theirs.
std::string written(double value)
{
    return value == std::floor(value) ? fmt::format("{:.0f}", value) : fmt::format("{:.15g}", value);
}

} // namespace

void Page::add(std::string_view name, std::string_view help, const Labels& labels, double value)
{
    Group& group = groups_[name];
    group.help = help;
    group.values.try_emplace(written(labels), value);
}

std::string Page::text() const
{
    std::string out;
    for (const auto& [name, group] : groups_) {
        out.append("# HELP ").append(name) += ' ';
        appendEscaped(out, group.help, false);
        out.append("\n# TYPE ").append(name).append(name.ends_with("_total") ? " counter\n" : " gauge\n");
        for (const auto& [labels, value] : group.values) {
            out.append(name).append(labels).append(" ").append(written(value)) += '\n';
        }
    }
    return out;
}

} // namespace loadline::prometheus
