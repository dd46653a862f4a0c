#include "tests/unit/windows/simulated_windows.h"

namespace loadline {
namespace {

using test::simulatedWindows;

const test::SimulatedProcess& processOf(const std::shared_ptr<void>& handle)
{
    return *static_cast<const test::SimulatedProcess*>(handle.get());
}

const test::SimulatedThread& threadOf(const std::shared_ptr<void>& handle)
{
    return *static_cast<const test::SimulatedThread*>(handle.get());
}

} // namespace

test::SimulatedWindows& test::simulatedWindows()
{
    static SimulatedWindows windows;
    return windows;
}

Result<TaskList> listTasks()
{
    if (simulatedWindows().listingError) {
        return simulatedWindows().listingError;
    }
    TaskList list;
    for (const auto& [pid, process] : simulatedWindows().processes) {
        if (process->exited) {
            continue;
        }
        ListedProcess& listed = list.processes.emplace_back(process->listed);
        for (const auto& thread : process->threads) {
            if (!thread->exited) {
                listed.threads.push_back(thread->id.id);
            }
        }
    }
    return list;
}

Result<ProcessHandle> ProcessHandle::open(Pid pid)
{
    const auto found = simulatedWindows().processes.find(pid);
    if (found == simulatedWindows().processes.end()) {
        return std::make_error_code(std::errc::no_such_process);
    }
    if (found->second->refused) {
        return std::make_error_code(std::errc::permission_denied);
    }
    ProcessHandle process;
    process.handle_ = found->second;
    process.id_ = found->second->listed.id;
    process.parent_ = found->second->listed.parent;
    return process;
}

Result<ThreadHandle> ThreadHandle::open(Pid process, Pid thread)
{
    for (const auto& each : simulatedWindows().processes.at(process)->threads) {
        if (each->id.id == thread && each->refused) {
            return std::make_error_code(std::errc::permission_denied);
        }
        if (each->id.id == thread && !each->exited) {
            ThreadHandle opened;
            opened.handle_ = each;
            opened.id_ = each->id;
            return opened;
        }
    }
    return std::make_error_code(std::errc::no_such_process);
}

// clang-format off
bool ProcessHandle::exited() const { return processOf(handle_).exited; }
Result<TaskTimes> ProcessHandle::times() const { return TaskTimes{.user = processOf(handle_).listed.cpu}; }
Result<std::vector<int>> ProcessHandle::groups() const { return processOf(handle_).groups; }
std::string ProcessHandle::name() const { return processOf(handle_).listed.name; }
std::string ProcessHandle::commandLine() const { return name(); }

bool ThreadHandle::exited() const { return threadOf(handle_).exited; }
Result<TaskTimes> ThreadHandle::times() const { return threadOf(handle_).times; }
Result<std::uint64_t> ThreadHandle::cycles() const { return threadOf(handle_).cycles; }
Result<GroupMask> ThreadHandle::affinity() const { return threadOf(handle_).affinity; }
std::string ThreadHandle::name() const { return threadOf(handle_).name; }

Result<ProcessorLayout> readProcessorLayout() { return simulatedWindows().layout; }
Result<std::vector<ProcessorTimes>> readProcessorTimes() { return simulatedWindows().cpus; }
Result<PhysicalMemory> readPhysicalMemory() { return PhysicalMemory{}; }
std::string windowsVersion() { return "Windows 10.0.22631"; }
// clang-format on

} // namespace loadline
