#pragma once

#include "core/model/time.h"

#include <compare>
#include <cstdint>
#include <string>

namespace loadline {

using Pid = std::int32_t;

/// A process or a thread of one host. The id alone is not enough, since ids are reused.
struct TaskId {
    static constexpr std::chrono::milliseconds unknownStart{-1};

    Pid id = 0;                                       ///< 0: no task.
    std::chrono::milliseconds started = unknownStart; ///< Since boot.

    explicit operator bool() const { return id != 0; }
    auto operator<=>(const TaskId&) const = default;
};

/// Names and command lines are raw bytes: anything but NUL, and not always UTF-8.
struct ProcessInfo {
    TaskId id;
    TaskId parent;
    std::string name;        ///< Empty if the id matches no process that can be seen.
    std::string commandLine; ///< For watched processes only.
    bool watched = false;    ///< False for one recorded only as a GPU user or a top consumer. Exiting leaves it as is.

    bool operator==(const ProcessInfo&) const = default;
};

struct ThreadInfo {
    TaskId id;
    TaskId process;
    std::string name;

    bool operator==(const ThreadInfo&) const = default;
};

/// A GPU or another accelerator.
struct DeviceInfo {
    std::string id; ///< NVIDIA's UUID; else the PCI address or the platform device's name.
    std::string name;
    std::string driver;        ///< "nvidia 550.54.14", "amdgpu"
    std::string pciAddress;    ///< "0000:03:00.0"; empty for a platform device.
    int index = 0;             ///< For people only, as `doctor` prints it. Set by the sampler.
    bool chosen = true;        ///< False while the user leaves it out. Set by the sampler.
    std::string parent;        ///< For a part of a GPU, such as a MIG instance: the whole one's id.
    bool sharedMemory = false; ///< Its memory is the host's, so `gpu.memory.total` is a pool that both draw on.

    bool operator==(const DeviceInfo&) const = default;
};

/// The device of DRAM's series for the whole machine.
inline constexpr char allSockets[] = "all";

/// What a series is about. All empty: the whole machine.
struct Subject {
    std::string device; ///< A DeviceInfo::id, or allSockets, "socket0"... for DRAM.
    TaskId process;
    TaskId thread;
    std::string part; ///< An engine, core or interface.

    /// Whether it names one GPU or one socket.
    bool hasDevice() const { return !device.empty() && device != allSockets; }

    auto operator<=>(const Subject&) const = default;
};

} // namespace loadline

template <>
struct std::hash<loadline::TaskId> {
    std::size_t operator()(const loadline::TaskId& task) const noexcept
    {
        return static_cast<std::size_t>(task.id) * 1000003U + static_cast<std::size_t>(task.started.count());
    }
};
