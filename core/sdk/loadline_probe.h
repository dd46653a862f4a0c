// SPDX-License-Identifier: MIT
// Copyright (c) 2026 The Loadline authors
//
// Tells Loadline what a program is doing. Copy this one file; it needs C++17 and nothing else.
//
//     loadline::operation();
//     std::puts(loadline::checkpoint("epoch 1").line().c_str());
//
// Every function may be called from any thread, and works with no monitor running.
#ifndef LOADLINE_PROBE_H
#define LOADLINE_PROBE_H

#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

#if defined(_WIN32)
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <psapi.h>
#else
#include <pthread.h>
#endif
#if defined(__linux__)
#include <fcntl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#elif defined(__APPLE__)
#include <mach/mach.h>
#include <malloc/malloc.h>
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || defined(__SANITIZE_HWADDRESS__)
#define LOADLINE_PROBE_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer)
#define LOADLINE_PROBE_SANITIZED
#endif
#endif

/// What a monitor reads: a memfd, sealed at its size, or on Windows a named section. It is in the machine's byte order.
/// Times are in ns, of CLOCK_MONOTONIC or Windows' unbiased interrupt time. Text is UTF-8, padded with NULs.
/// A process can hold several blocks (Python's and a plug-in's), which add up.
namespace loadline::probe_layout {

constexpr const char* memfdName = "loadline-probe"; ///< /proc/PID/fd shows "/memfd:loadline-probe (deleted)".
constexpr std::uint64_t magic = 0x454e494c44414f4c; ///< "LOADLINE" on a little-endian machine.
constexpr std::uint64_t version = 1;
constexpr std::size_t valueSlots = 64;
constexpr std::size_t checkpointSlots = 1024;
#if defined(_WIN32)
/// Of the process's id, its creation time as a FILETIME, and the lowest number that is free.
constexpr const char* sectionName = "Local\\loadline-probe-%llu-%llu-%llu";
constexpr unsigned long long sectionsPerProcess = 8;
#endif

/// Word is std::atomic<std::uint64_t> in shared memory, and std::uint64_t in a copy.
template <class Word>
struct BasicBlock {
    struct Value {
        Word bits; ///< A double.
        char name[56];
    };
    /// Checkpoint n, from 0, goes to slot n % checkpointSlots. A copy is whole if `sequence` was n + 1 both before and
    /// after it was taken; otherwise that checkpoint has been overwritten.
    struct Checkpoint {
        Word sequence; ///< 0 while the slot is written.
        Word time, operations, syncs;
        char label[96];
    };

    Word magic; ///< Written last: while it is 0, look again later.
    Word version;
    Word pid; ///< The owner, in its own PID namespace. A child that skipped the fork handlers holds its parent's block.
    Word created;
    Word heapTime; ///< When the next two were measured; 0 if never, or if the allocator has no such figures.
    Word heapUsed, heapReserved;
    Word spare;
    alignas(64) Word operations; ///< Totals since `created`, which reset() leaves alone.
    alignas(64) Word syncs;
    alignas(64) Word pending;
    Word pendingSet;      ///< 1 once `pending` has been given.
    Word valueCount;      ///< Slots in use. Raised once a slot is filled; its name then never changes.
    Word valuesRefused;   ///< Calls that found the table full.
    Word checkpointCount; ///< Checkpoints ever made. Raised once the slot is filled.
    alignas(64) Value values[valueSlots];
    Checkpoint checkpoints[checkpointSlots];
};
using Block = BasicBlock<std::uint64_t>;
using SharedBlock = BasicBlock<std::atomic<std::uint64_t>>;
static_assert(sizeof(Block) == 135424 && sizeof(SharedBlock) == sizeof(Block));

} // namespace loadline::probe_layout

namespace loadline {
inline namespace probe_v1 {

/// Bytes. A figure that this system does not have is empty.
struct OwnMemory {
    std::optional<std::uint64_t> resident, peakResident, privateFootprint, heapReserved, heapUsed;
};

/// Since the first call of the probe, or the last reset().
struct ProbeStats {
    double elapsedSeconds = 0;
    std::uint64_t operations = 0, syncs = 0, pending = 0;
    double operationsPerSecond = 0;
    OwnMemory memory;
};

struct ProbeCheckpoint {
    std::string label;
    ProbeStats stats;
    /// Since the checkpoint before, or reset().
    double phaseSeconds = 0;
    std::uint64_t phaseOperations = 0;
    double phaseOperationsPerSecond = 0;

    /// For a log; it has no newline.
    std::string line() const
    {
        char size[32] = "unavailable";
        if (stats.memory.resident) {
            std::snprintf(size, sizeof size, "%.1f MiB", static_cast<double>(*stats.memory.resident) / (1 << 20));
        }
        char pace[64];
        std::snprintf(pace, sizeof pace, "%.1f/s", phaseOperationsPerSecond);
        char time[64];
        std::snprintf(time, sizeof time, "%.3f s", stats.elapsedSeconds);
        return "[" + label + "] memory " + size + " | operations " + std::to_string(stats.operations) + " (+" +
               std::to_string(phaseOperations) + ", " + pace + ") | syncs " + std::to_string(stats.syncs) +
               " | pending " + std::to_string(stats.pending) + " | " + time;
    }
};

namespace probe_detail {

using probe_layout::SharedBlock;
constexpr auto relaxed = std::memory_order_relaxed;

struct Moment {
    std::uint64_t time, operations, syncs;
};

/// All zero at first and never destroyed, so the probe works in static constructors and destructors.
struct State {
    std::atomic<SharedBlock*> block;
    std::atomic<bool> locked, watchesForks;
    int descriptor;
    std::uint64_t device, inode;
    Moment start, lastCheckpoint;
    SharedBlock unshared;
};

// Default visibility lets shared objects built with -fvisibility=hidden use the same counters.
#if defined(__GNUC__) && !defined(_WIN32)
__attribute__((visibility("default")))
#endif
inline State state{};

/// For all but counting. Unlike a std::mutex, a forked child can clear it.
struct Lock {
    Lock() noexcept
    {
        while (state.locked.exchange(true, std::memory_order_acquire)) {
            std::this_thread::sleep_for(std::chrono::microseconds(1));
        }
    }
    ~Lock() { state.locked.store(false, std::memory_order_release); }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
};

inline std::uint64_t now() noexcept
{
#if defined(_WIN32)
    // Unlike steady_clock there, it stands still in a suspend. Looking it up spares the program an import library.
    static const auto awakeTime = reinterpret_cast<void(WINAPI*)(ULONGLONG*)>(reinterpret_cast<void (*)()>(
        GetProcAddress(GetModuleHandleA("kernelbase.dll"), "QueryUnbiasedInterruptTimePrecise")));
    if (awakeTime != nullptr) {
        ULONGLONG steps = 0;
        awakeTime(&steps);
        return steps * 100;
    }
#endif
    const auto time = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<std::uint64_t>(std::chrono::duration_cast<std::chrono::nanoseconds>(time).count());
}

inline SharedBlock* publish(void* address, std::uint64_t pid) noexcept
{
    auto* shared = static_cast<SharedBlock*>(address);
    shared->version.store(probe_layout::version, relaxed);
    shared->pid.store(pid, relaxed);
    shared->created.store(state.start.time, relaxed);
    shared->magic.store(probe_layout::magic, std::memory_order_release);
    return shared;
}

#if defined(__linux__)
inline SharedBlock* share() noexcept
{
    // The values of linux/memfd.h and linux/fcntl.h, which glibc before 2.27 does not name.
    constexpr unsigned closeOnExecAndSealable = 1 | 2;
    constexpr int addSeals = 1033;
    constexpr int sealSealsAndSize = 1 | 2 | 4;

    // Growing a file past this limit raises SIGXFSZ.
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < sizeof(SharedBlock)) {
        return nullptr;
    }
    int file = static_cast<int>(syscall(SYS_memfd_create, probe_layout::memfdName, closeOnExecAndSealable));
    if (file >= 0 && file <= STDERR_FILENO) {
        // In the place of a closed standard stream, it would be printed into.
        const int low = file;
        file = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(low);
    }
    if (file < 0) {
        return nullptr;
    }
    struct stat status{};
    void* address = MAP_FAILED;
    if (ftruncate(file, sizeof(SharedBlock)) == 0 && fcntl(file, addSeals, sealSealsAndSize) == 0 &&
        fstat(file, &status) == 0) {
        address = mmap(nullptr, sizeof(SharedBlock), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    }
    if (address == MAP_FAILED) {
        close(file);
        return nullptr;
    }
    state.descriptor = file;
    state.device = status.st_dev;
    state.inode = status.st_ino;
    return publish(address, static_cast<std::uint64_t>(getpid()));
}

inline void release(SharedBlock* shared) noexcept
{
    // The program may have closed the descriptor, and its number may now be another file's.
    struct stat status{};
    if (fstat(state.descriptor, &status) == 0 && status.st_dev == state.device && status.st_ino == state.inode) {
        close(state.descriptor);
    }
    munmap(shared, sizeof(SharedBlock));
}
#elif defined(_WIN32)
inline SharedBlock* share() noexcept
{
    const unsigned long long pid = GetCurrentProcessId();
    FILETIME times[4]{};
    GetProcessTimes(GetCurrentProcess(), &times[0], &times[1], &times[2], &times[3]);
    const auto created = static_cast<unsigned long long>(times[0].dwHighDateTime) << 32 | times[0].dwLowDateTime;
    void* address = nullptr;
    for (unsigned long long number = 0; address == nullptr && number < probe_layout::sectionsPerProcess; ++number) {
        char name[96];
        std::snprintf(name, sizeof name, probe_layout::sectionName, pid, created, number);
        // The handle stays open, since the name would go with it.
        HANDLE section =
            CreateFileMappingA(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, sizeof(SharedBlock), name);
        if (section != nullptr && GetLastError() != ERROR_ALREADY_EXISTS) {
            address = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, 0);
        }
        if (section != nullptr && address == nullptr) {
            CloseHandle(section);
        }
    }
    return address != nullptr ? publish(address, pid) : nullptr;
}

inline void release(SharedBlock* /*shared*/) noexcept {}
#else
inline SharedBlock* share() noexcept
{
    return nullptr;
}

inline void release(SharedBlock* /*shared*/) noexcept {}
#endif

inline void startAfreshInChild() noexcept
{
    SharedBlock* inherited = state.block.exchange(nullptr, relaxed);
    if (inherited == &state.unshared) {
        new (inherited) SharedBlock{};
    } else if (inherited != nullptr) {
        release(inherited);
    }
    state.locked.store(false, relaxed);
}

inline SharedBlock& attach() noexcept
{
    const int callersError = errno;
#if defined(_WIN32)
    const DWORD callersLastError = GetLastError();
#else
    // Before the lock is first taken. Threads that race here each add the handler, which does no harm.
    if (!state.watchesForks.load()) {
        pthread_atfork(nullptr, nullptr, startAfreshInChild);
        state.watchesForks.store(true);
    }
#endif
    const Lock lock;
    if (state.block.load(relaxed) == nullptr) {
        state.start = state.lastCheckpoint = Moment{now(), 0, 0};
        SharedBlock* shared = share();
        state.block.store(shared != nullptr ? shared : &state.unshared, std::memory_order_release);
    }
#if defined(_WIN32)
    SetLastError(callersLastError);
#endif
    errno = callersError;
    return *state.block.load(relaxed);
}

inline SharedBlock& block() noexcept
{
    SharedBlock* attached = state.block.load(std::memory_order_acquire);
    return attached != nullptr ? *attached : attach();
}

#if defined(__linux__)
inline OwnMemory measure() noexcept
{
    OwnMemory memory;
    std::optional<std::uint64_t> swap, data;
    if (std::FILE* status = std::fopen("/proc/self/status", "re")) {
        for (char line[256]; std::fgets(line, sizeof line, status) != nullptr;) {
            const auto take = [&line](std::string_view key, std::optional<std::uint64_t>& bytes) {
                if (std::string_view(line).substr(0, key.size()) == key) {
                    bytes = std::strtoull(line + key.size(), nullptr, 10) * 1024;
                }
            };
            take("VmRSS:", memory.resident);
            take("VmHWM:", memory.peakResident);
            take("RssAnon:", memory.privateFootprint);
            take("VmSwap:", swap);
            take("VmData:", data);
        }
        std::fclose(status);
    }
    if (memory.privateFootprint) {
        *memory.privateFootprint += swap.value_or(0);
    }
#if defined(__GLIBC__) && !defined(__UCLIBC__) && !defined(LOADLINE_PROBE_SANITIZED)
#if __GLIBC_PREREQ(2, 33)
    const auto heap = mallinfo2();
    using Field = std::size_t;
#else
    // These fields wrap at 4 GiB.
    if (!data || *data > UINT32_MAX) {
        return memory;
    }
    const auto heap = mallinfo();
    using Field = std::uint32_t;
#endif
    // With another allocator in its place, glibc's holds nothing.
    if (heap.arena != 0 || heap.hblkhd != 0) {
        memory.heapReserved = static_cast<Field>(heap.arena) + static_cast<Field>(heap.hblkhd);
        memory.heapUsed = static_cast<Field>(heap.uordblks) + static_cast<Field>(heap.hblkhd);
    }
#endif
    return memory;
}
#elif defined(__APPLE__)
inline OwnMemory measure() noexcept
{
    OwnMemory memory;
    task_vm_info_data_t task{};
    mach_msg_type_number_t count = TASK_VM_INFO_COUNT;
    if (task_info(mach_task_self(), TASK_VM_INFO, reinterpret_cast<task_info_t>(&task), &count) == KERN_SUCCESS) {
        memory.resident = task.resident_size;
        memory.peakResident = task.resident_size_peak;
        memory.privateFootprint = task.phys_footprint;
    }
#if !defined(LOADLINE_PROBE_SANITIZED)
    malloc_statistics_t heap{};
    malloc_zone_statistics(nullptr, &heap); // No zone means all of them.
    memory.heapReserved = heap.size_allocated;
    memory.heapUsed = heap.size_in_use;
#endif
    return memory;
}
#elif defined(_WIN32)
inline OwnMemory measure() noexcept
{
    OwnMemory memory;
    PROCESS_MEMORY_COUNTERS_EX counters{};
    if (K32GetProcessMemoryInfo(GetCurrentProcess(), reinterpret_cast<PROCESS_MEMORY_COUNTERS*>(&counters),
                                sizeof counters)) {
        memory.resident = counters.WorkingSetSize;
        memory.peakResident = counters.PeakWorkingSetSize;
        if (counters.PrivateUsage != 0) { // Wine leaves it out.
            memory.privateFootprint = counters.PrivateUsage;
        }
    }
#if !defined(LOADLINE_PROBE_SANITIZED)
    // The Universal C Runtime allocates from the process heap. Wine 8 ends a program that asks for its summary.
    static const bool wine = GetProcAddress(GetModuleHandleA("ntdll.dll"), "wine_get_version") != nullptr;
    HEAP_SUMMARY heap{};
    heap.cb = sizeof heap;
    if (!wine && HeapSummary(GetProcessHeap(), 0, &heap)) {
        memory.heapReserved = heap.cbCommitted;
        memory.heapUsed = heap.cbAllocated;
    }
#endif
    return memory;
}
#else
inline OwnMemory measure() noexcept
{
    return {};
}
#endif

/// The start of `text` that fits in `room` bytes with a NUL, and ends between two characters.
inline std::string_view fit(std::string_view text, std::size_t room) noexcept
{
    text = text.substr(0, text.find('\0'));
    if (text.size() < room) {
        return text;
    }
    std::size_t end = room - 1;
    while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0) == 0x80) {
        --end;
    }
    return text.substr(0, end);
}

inline Moment momentOf(const SharedBlock& shared) noexcept
{
    return {now(), shared.operations.load(relaxed), shared.syncs.load(relaxed)};
}

inline double secondsBetween(const Moment& from, const Moment& to) noexcept
{
    return static_cast<double>(to.time - from.time) / 1e9;
}

inline double rateBetween(const Moment& from, const Moment& to) noexcept
{
    return to.time > from.time ? static_cast<double>(to.operations - from.operations) / secondsBetween(from, to) : 0;
}

/// Needs the lock.
inline ProbeStats statsAt(const Moment& moment, const SharedBlock& shared, const OwnMemory& memory) noexcept
{
    return {secondsBetween(state.start, moment), moment.operations - state.start.operations,
            moment.syncs - state.start.syncs,    shared.pending.load(relaxed),
            rateBetween(state.start, moment),    memory};
}

/// Needs the lock.
inline void append(SharedBlock& shared, std::string_view label, const Moment& moment) noexcept
{
    const std::uint64_t number = shared.checkpointCount.load(relaxed);
    auto& slot = shared.checkpoints[number % probe_layout::checkpointSlots];
    slot.sequence.store(0, relaxed);
#if !defined(__SANITIZE_THREAD__) // GCC warns that ThreadSanitizer has no fences.
    std::atomic_thread_fence(std::memory_order_release);
#endif
    slot.time.store(moment.time, relaxed);
    slot.operations.store(moment.operations, relaxed);
    slot.syncs.store(moment.syncs, relaxed);
    std::memset(slot.label, 0, sizeof slot.label);
    fit(label, sizeof slot.label).copy(slot.label, sizeof slot.label);
    slot.sequence.store(number + 1, std::memory_order_release);
    shared.checkpointCount.store(number + 1, std::memory_order_release);
}

} // namespace probe_detail

/// Counts finished units of work. After the process's first call of the probe, this is one relaxed atomic add.
inline void operation(std::uint64_t count = 1) noexcept
{
    probe_detail::block().operations.fetch_add(count, std::memory_order_relaxed);
}

/// Counts waits for the GPU, at the same cost.
inline void sync(std::uint64_t count = 1) noexcept
{
    probe_detail::block().syncs.fetch_add(count, std::memory_order_relaxed);
}

/// Sets how many operations are queued or in flight.
inline void pending(std::uint64_t count) noexcept
{
    auto& shared = probe_detail::block();
    shared.pending.store(count, std::memory_order_relaxed);
    shared.pendingSet.store(1, std::memory_order_release);
}

/// Sets a named value, such as a loss. Names are cut at 55 bytes. False if there are 64 other names already.
inline bool value(std::string_view name, double number) noexcept
{
    auto& shared = probe_detail::block();
    name = probe_detail::fit(name, sizeof shared.values[0].name);
    std::uint64_t bits = 0;
    std::memcpy(&bits, &number, sizeof bits);

    const probe_detail::Lock lock;
    for (std::size_t index = 0; index < probe_layout::valueSlots; ++index) {
        auto& slot = shared.values[index];
        if (index == shared.valueCount.load(std::memory_order_relaxed)) {
            name.copy(slot.name, sizeof slot.name);
            slot.bits.store(bits, std::memory_order_relaxed);
            shared.valueCount.store(index + 1, std::memory_order_release);
            return true;
        }
        if (name == slot.name) {
            slot.bits.store(bits, std::memory_order_relaxed);
            return true;
        }
    }
    shared.valuesRefused.fetch_add(1, std::memory_order_relaxed);
    return false;
}

/// Measures the program's memory. The heap figures that a monitor sees are those of the last call of this, of stats()
/// or of checkpoint(). The allocator walks its free lists for them, so keep the three out of inner loops.
inline OwnMemory memory() noexcept
{
    auto& shared = probe_detail::block();
    const OwnMemory measured = probe_detail::measure();
    const probe_detail::Lock lock;
    shared.heapUsed.store(measured.heapUsed.value_or(0), std::memory_order_relaxed);
    shared.heapReserved.store(measured.heapReserved.value_or(0), std::memory_order_relaxed);
    shared.heapTime.store(measured.heapUsed ? probe_detail::now() : 0, std::memory_order_release);
    return measured;
}

inline ProbeStats stats() noexcept
{
    const OwnMemory measured = memory();
    auto& shared = probe_detail::block();
    const probe_detail::Lock lock;
    return probe_detail::statsAt(probe_detail::momentOf(shared), shared, measured);
}

/// Marks this moment on the monitor's timeline, where the label is cut at 95 bytes. Prints nothing.
inline ProbeCheckpoint checkpoint(std::string_view label)
{
    ProbeCheckpoint result;
    result.label = label;
    const OwnMemory measured = memory();
    auto& shared = probe_detail::block();

    const probe_detail::Lock lock;
    const auto moment = probe_detail::momentOf(shared);
    auto& last = probe_detail::state.lastCheckpoint;
    probe_detail::append(shared, label, moment);
    result.stats = probe_detail::statsAt(moment, shared, measured);
    result.phaseSeconds = probe_detail::secondsBetween(last, moment);
    result.phaseOperations = moment.operations - last.operations;
    result.phaseOperationsPerSecond = probe_detail::rateBetween(last, moment);
    last = moment;
    return result;
}

/// Starts the time and the counts of stats() and checkpoint() from zero. A monitor's totals, the pending count, named
/// values and peak memory stay.
inline void reset() noexcept
{
    auto& shared = probe_detail::block();
    const probe_detail::Lock lock;
    probe_detail::state.start = probe_detail::state.lastCheckpoint = probe_detail::momentOf(shared);
}

} // namespace probe_v1
} // namespace loadline

#undef LOADLINE_PROBE_SANITIZED
#endif
