#include "app/cli/input_options.h"

#include "app/common/option_parser.h"
#include "app/common/options.h"
#include "core/formats/combine.h"
#include "core/model/error.h"
#include "core/platform/files/input_file.h"

#include <algorithm>

namespace loadline {

void InputOptions::addTo(OptionParser& parser)
{
    parser.arguments("IN", "Captures, CSVs of Loadline's or GPU logs; - for standard input", paths);
    parser.value("--from", "T", "Start this long after the start of the recording: 100ms, 2s, 5m, 1h",
                 [this](const std::string& text) { range.from = parseTimeOption("--from", text); });
    parser.value("--to", "T", "End this long after the start of the recording",
                 [this](const std::string& text) { range.to = parseTimeOption("--to", text); });
    addColumnsOption(parser, columns);
}

void InputOptions::check(const std::string& command) const
{
    if (paths.empty()) {
        throw UsageError(command + " needs a file to read: a capture, a CSV, or a log of nvidia-smi or amd-smi");
    }
    if (std::ranges::count(paths, "-") > 1) {
        throw UsageError("only one of the files can be standard input");
    }
    if (range.from > range.to) {
        throw UsageError("--from is later than --to");
    }
}

std::vector<std::string> InputOptions::files() const
{
    std::vector<std::string> all = paths;
    std::ranges::replace(all, "-", "/dev/stdin");
    return all;
}

std::vector<HostRecording> InputOptions::hosts(const std::stop_token& stop) const
{
    const ImportOptions options{.columns = columns, .stop = stop};
    std::vector<HostRecording> inputs;
    for (const std::string& file : files()) {
        std::ranges::move(openHosts(std::make_shared<InputFile>(file), file, options), std::back_inserter(inputs));
    }
    return combine(std::move(inputs));
}

} // namespace loadline
