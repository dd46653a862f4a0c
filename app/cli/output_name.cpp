#include "app/cli/output_name.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/files/files.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cstdlib>

namespace loadline {
namespace {

/// A launcher inherits the variables of the batch system that it runs under, so launchers come first. RANK is last
/// because anything may set it.
constexpr auto rankVariables =
    std::to_array<const char*>({"OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PALS_RANKID",
                                "ALPS_APP_PE", "FLUX_TASK_RANK", "SLURM_PROCID", "RANK"});

bool isSet(const char* variable)
{
    const char* value = std::getenv(variable);
    return value != nullptr && *value != '\0';
}

std::string rankIn(const char* variable)
{
    const char* value = std::getenv(variable);
    const auto rank = parseNumber<std::uint32_t>(value);
    if (!rank) {
        throw UsageError(
            fmt::format("%r needs a rank, but {} is '{}', which is no whole number", variable, printable(value)));
    }
    return std::to_string(*rank);
}

std::string rank()
{
    // torchrun is itself started once a node by srun or mpirun, whose rank all its workers then share.
    if (isSet("TORCHELASTIC_RUN_ID") && isSet("RANK")) {
        return rankIn("RANK");
    }
    for (const char* variable : rankVariables) {
        if (isSet(variable)) {
            return rankIn(variable);
        }
    }
    throw UsageError(fmt::format("%r needs a rank, but none of {} is set; put srun, mpirun or torchrun in front of "
                                 "loadline-cli, or use %p",
                                 fmt::join(rankVariables, ", ")));
}

/// A host's name can come from a file, and must not lead to another folder or read as an option.
std::string fileNameOf(std::string host)
{
    constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
    if (host.empty()) {
        throw Failure("%h needs a host's name, but the recording has none");
    }
    for (std::size_t at = 0; at < host.size(); ++at) {
        if (plain.find(host[at]) == std::string_view::npos || (at == 0 && (host[at] == '.' || host[at] == '-'))) {
            host[at] = '_';
        }
    }
    return host;
}

} // namespace

std::string expandOutputName(std::string_view pattern, const std::function<std::string()>& host)
{
    std::string name;
    while (!pattern.empty()) {
        const std::string_view code = pattern.substr(0, 2);
        std::size_t length = 2;
        if (code == "%h") {
            name += fileNameOf(host());
        } else if (code == "%p") {
            name += std::to_string(FileRoot().ownPid());
        } else if (code == "%r") {
            name += rank();
        } else {
            name += code.front();
            length = code == "%%" ? 2 : 1;
        }
        pattern.remove_prefix(length);
    }
    return name;
}

bool namesHost(std::string_view pattern)
{
    bool asked = false;
    expandOutputName(pattern, [&asked] {
        asked = true;
        return "host";
    });
    return asked;
}

} // namespace loadline
