#include "app/cli/output_options.h"

#include "app/common/option_parser.h"
#include "core/model/error.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace loadline {
namespace {

struct FormatName {
    ExportFormat format;
    std::string_view name;
    std::string_view ending;
};

constexpr auto formats = std::to_array<FormatName>({{ExportFormat::Csv, "csv", ".csv"},
                                                    {ExportFormat::Capture, "capture", ".loadline"},
                                                    {ExportFormat::Trace, "trace", ".json"}});

ExportFormat formatNamed(const std::string& name)
{
    for (const FormatName& known : formats) {
        if (known.name == name) {
            return known.format;
        }
    }
    throw UsageError("--format: '" + name + "' is not csv, capture or trace");
}

ExportFormat formatOfPath(const std::string& path)
{
    if (path == "-") {
        return ExportFormat::Csv;
    }
    std::string lower = path;
    std::ranges::transform(path, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
    for (const FormatName& known : formats) {
        if (lower.ends_with(known.ending)) {
            return known.format;
        }
    }
    throw UsageError("cannot tell the format of " + path + "; end it in .csv, .loadline or .json, or give --format");
}

} // namespace

std::string_view endingOf(ExportFormat format)
{
    return std::ranges::find(formats, format, &FormatName::format)->ending;
}

void OutputOptions::addTo(OptionParser& parser)
{
    parser.value("-o,--output", "OUT",
                 "A .csv, .loadline or .json file, or - for standard output (required); %h, %p and %r in it are the "
                 "host, the PID and the rank",
                 [this](const std::string& text) { path = text; });
    parser.value("--format", "csv|capture|trace", "The format, whatever OUT ends in",
                 [this](const std::string& text) { format = formatNamed(text); });
    parser.flag("--force", "Replace OUT if it exists", [this] { force = true; });
}

ExportFormat OutputOptions::check(const std::string& command) const
{
    if (path.empty()) {
        throw UsageError(command + " needs a file to write: -o run.csv, or -o - for standard output");
    }
    return format ? *format : formatOfPath(path);
}

} // namespace loadline
