#include "core/platform/system/log.h"

#include "core/model/text.h"
#include "core/platform/files/user_folders.h"
#include "core/platform/system/os.h"
#include "core/platform/system/system.h"
#include "core/platform/system/terminal.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <condition_variable>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <thread>
#include <unordered_set>

namespace loadline::log {
namespace {

constexpr std::size_t fileSize = std::size_t{1} << 20;
constexpr std::size_t olderFiles = 2;
constexpr std::size_t faultsRemembered = 4096;
constexpr std::size_t maxQueued = 4096;

/// spdlog's own asynchronous logger opens its file on the caller's thread, and cannot be flushed with a timeout.
struct State {
    std::mutex mutex;
    std::condition_variable changed;
    std::vector<std::function<void()>> queue;
    std::size_t unfinished = 0;
    std::size_t dropped = 0;
    bool hasThread = false;
    spdlog::level::level_enum level = spdlog::level::off;
    std::string path;
    std::unordered_set<std::string> faults;

    std::unique_ptr<spdlog::logger> logger; ///< Only for the tasks in the queue.
};

State& state()
{
    // Never destroyed: a thread stuck in a driver may come back and log while the program exits.
    static auto* const instance = new State;
    return *instance;
}

[[noreturn]] void runQueue()
{
    becomeBackgroundThread("log");
    std::unique_lock lock(state().mutex);
    while (true) {
        state().changed.wait(lock, [] { return !state().queue.empty(); });
        const auto tasks = std::exchange(state().queue, {});
        const std::size_t dropped = std::exchange(state().dropped, 0);
        lock.unlock();
        for (const auto& task : tasks) {
            task();
        }
        if (dropped > 0) {
            state().logger->warn(std::to_string(dropped) + " messages were dropped: the log's disk did not keep up");
        }
        lock.lock();
        state().unfinished -= tasks.size();
        state().changed.notify_all();
    }
}

/// The caller holds the mutex.
void postTask(std::function<void()> task)
{
    state().queue.push_back(std::move(task));
    ++state().unfinished;
    state().changed.notify_all();
}

void write(spdlog::level::level_enum level, std::string_view message)
{
    const std::scoped_lock lock(state().mutex);
    if (level < state().level) {
        return;
    }
    if (state().queue.size() >= maxQueued) {
        ++state().dropped;
        return;
    }
    postTask([level, time = spdlog::log_clock::now(), text = std::string(message)] {
        state().logger->log(time, {}, level, printable(text));
    });
}

spdlog::sink_ptr openFile(const std::string& path)
{
    spdlog::file_event_handlers handlers;
    handlers.after_open = [](const spdlog::filename_t&, std::FILE* file) {
        keepFromCommands(file);
        std::setvbuf(file, nullptr, _IONBF, 0); // exit() would write a buffer again that a stalled disk is holding up.
    };
    try {
        return std::make_shared<spdlog::sinks::rotating_file_sink_mt>(path, fileSize, olderFiles, false, handlers);
    } catch (const spdlog::spdlog_ex&) {
        return nullptr;
    }
}

void openLogger(const std::string& name, const std::string& path, bool verbose)
{
    auto logger = std::make_unique<spdlog::logger>(name);
    if (const spdlog::sink_ptr file = path.empty() ? nullptr : openFile(path)) {
        logger->sinks().push_back(file);
    } else {
        const std::scoped_lock lock(state().mutex);
        state().path.clear();
    }
    if (verbose) {
        logger->sinks().push_back(std::make_shared<spdlog::sinks::stderr_sink_mt>());
    }
    logger->set_pattern("%Y-%m-%d %H:%M:%S.%e [%P] %l: %v");
    logger->set_level(spdlog::level::debug);
    logger->flush_on(spdlog::level::debug);
    logger->set_error_handler([](const std::string&) {}); // A full disk must not spill into the job's terminal.
    state().logger = std::move(logger);
}

} // namespace

std::string start(std::string_view name, bool verbose)
{
    const std::string folder = stateFolder();
    const std::string path = folder.empty() ? "" : folder + (onWindows ? "\\" : "/") + std::string(name) + ".log";
    std::unique_lock lock(state().mutex);
    if (!state().hasThread) {
        try {
            std::thread(runQueue).detach();
        } catch (const std::system_error&) {
            return {};
        }
        state().hasThread = true;
        std::atexit([] { flush(); });
    }
    state().level = verbose ? spdlog::level::debug : spdlog::level::info;
    state().path = path;
    state().faults.clear();
    postTask([name = std::string(name), path, verbose] { openLogger(name, path, verbose); });
    lock.unlock();
    flush();
    lock.lock();
    return state().path;
}

void flush(std::chrono::milliseconds timeout)
{
    std::unique_lock lock(state().mutex);
    state().changed.wait_for(lock, timeout, [] { return state().unfinished == 0; });
}

void debug(std::string_view message)
{
    write(spdlog::level::debug, message);
}

void info(std::string_view message)
{
    write(spdlog::level::info, message);
}

void fault(std::string_view message)
{
    {
        const std::scoped_lock lock(state().mutex);
        if (state().faults.size() >= faultsRemembered) {
            state().faults.clear();
        }
        if (!state().faults.emplace(message).second) {
            return;
        }
    }
    write(spdlog::level::warn, message);
}

} // namespace loadline::log
