#include "core/platform/log.h"

#include "core/model/text.h"
#include "core/platform/os.h"
#include "core/platform/terminal.h"
#include "core/platform/user_folders.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <mutex>
#include <unordered_set>

namespace loadline::log {
namespace {

constexpr std::size_t fileSize = std::size_t{1} << 20;
constexpr std::size_t olderFiles = 2;
constexpr std::size_t faultsRemembered = 4096;

struct State {
    std::mutex mutex;
    std::unique_ptr<spdlog::logger> logger;
    std::unordered_set<std::string> faults;
};

State& state()
{
    // Never destroyed: a thread stuck in a driver may come back and log while the program exits.
    static auto* const instance = new State;
    return *instance;
}

void write(spdlog::level::level_enum level, std::string_view message)
{
    const std::scoped_lock lock(state().mutex);
    if (state().logger && state().logger->should_log(level)) {
        state().logger->log(level, printable(message));
    }
}

spdlog::sink_ptr openFile(const std::string& path)
{
    spdlog::file_event_handlers handlers;
    handlers.after_open = [](const spdlog::filename_t&, std::FILE* file) { keepFromCommands(file); };
    try {
        return std::make_shared<spdlog::sinks::rotating_file_sink_mt>(path, fileSize, olderFiles, false, handlers);
    } catch (const spdlog::spdlog_ex&) {
        return nullptr;
    }
}

} // namespace

std::string start(std::string_view name, bool verbose)
{
    auto logger = std::make_unique<spdlog::logger>(std::string(name));
    const std::string folder = stateFolder();
    const std::string path = folder + (onWindows ? "\\" : "/") + std::string(name) + ".log";
    const spdlog::sink_ptr file = folder.empty() ? nullptr : openFile(path);
    if (file) {
        logger->sinks().push_back(file);
    }
    if (verbose) {
        logger->sinks().push_back(std::make_shared<spdlog::sinks::stderr_sink_mt>());
    }
    logger->set_pattern("%Y-%m-%d %H:%M:%S.%e [%P] %l: %v");
    logger->set_level(verbose ? spdlog::level::debug : spdlog::level::info);
    logger->flush_on(spdlog::level::debug);
    logger->set_error_handler([](const std::string&) {}); // A full disk must not spill into the job's terminal.

    const std::scoped_lock lock(state().mutex);
    state().logger = std::move(logger);
    state().faults.clear();
    return file ? path : std::string();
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
