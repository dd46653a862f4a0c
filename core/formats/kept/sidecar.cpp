#include "core/formats/kept/sidecar.h"

#include "core/formats/kept/draft_file.h"
#include "core/model/error.h"
#include "core/platform/files/input_file.h"

#include <nlohmann/json.hpp>

namespace loadline::kept {
namespace {

using nlohmann::json;

constexpr std::size_t maxSidecarSize = std::size_t{1} << 20;
/// JSON takes up to six bytes for one.
constexpr std::size_t maxCommandSize = maxSidecarSize / 8;
constexpr std::array<std::string_view, 3> stateNames = {"closed", "interrupted", "rescued"};

std::string readSmallFile(const std::string& path)
{
    InputFile file(path);
    std::string text(std::min<std::uint64_t>(file.size().value_or(0), maxSidecarSize), '\0');
    text.resize(file.read(0, text));
    return text;
}

/// Small enough that a start and a length add up without overflow.
Nanoseconds timeAt(const json& object, const char* key)
{
    return std::clamp(Nanoseconds(object.value(key, std::int64_t{0})), Nanoseconds{0}, Nanoseconds::max() / 2);
}

Sidecar parseSidecar(const json& object)
{
    Sidecar sidecar;
    KeptRecording& description = sidecar.description;
    description.host = object.value("host", "");
    description.note.command = object.value("command", "");
    if (object.contains("exit_status")) {
        description.note.exitStatus = object.at("exit_status").get<int>();
    }
    description.start = WallTime(timeAt(object, "start_ns"));
    description.length = timeAt(object, "length_ns");
    const auto state = std::ranges::find(stateNames, object.value("state", "")) - stateNames.begin();
    description.state = static_cast<KeptRecording::State>(state < std::ssize(stateNames) ? state : 0);
    description.watchedOnly = object.value("watched_only", false);
    description.pinned = object.value("pinned", false);
    sidecar.removeCommandLines = object.value("remove_command_lines", false);
    if (object.contains("owner")) {
        const json& owner = object.at("owner");
        sidecar.owner = SpoolOwner{.process = {.host = owner.value("host", ""),
                                               .machineId = owner.value("machine_id", ""),
                                               .bootId = owner.value("boot_id", ""),
                                               .pidNamespace = owner.value("pid_namespace", ""),
                                               .pid = owner.value("pid", 0)},
                                   .locked = owner.value("locked", false)};
    }
    return sidecar;
}

} // namespace

std::optional<Sidecar> readSidecar(const std::string& path)
{
    try {
        return parseSidecar(json::parse(readSmallFile(path)));
    } catch (const Failure&) {
        return std::nullopt;
    } catch (const json::exception&) {
        return std::nullopt;
    }
}

void writeSidecar(const std::string& path, const Sidecar& sidecar)
{
    const KeptRecording& description = sidecar.description;
    json object = {{"command", description.note.command.substr(0, maxCommandSize)}, {"pinned", description.pinned}};
    if (description.note.exitStatus) {
        object["exit_status"] = *description.note.exitStatus;
    }
    if (description.start != WallTime() && description.state != KeptRecording::State::InProgress) {
        object["host"] = description.host;
        object["start_ns"] = description.start.time_since_epoch().count();
        object["length_ns"] = description.length.count();
        object["state"] = stateNames.at(static_cast<std::size_t>(description.state));
    }
    if (description.watchedOnly) {
        object["watched_only"] = true;
    }
    if (sidecar.removeCommandLines) {
        object["remove_command_lines"] = true;
    }
    if (const auto& owner = sidecar.owner) {
        object["owner"] = {{"host", owner->process.host},      {"machine_id", owner->process.machineId},
                           {"boot_id", owner->process.bootId}, {"pid_namespace", owner->process.pidNamespace},
                           {"pid", owner->process.pid},        {"locked", owner->locked}};
    }
    const std::string text = object.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
    writeWhole(path, [&](ByteSink& file) { file.write(text); });
}

} // namespace loadline::kept
