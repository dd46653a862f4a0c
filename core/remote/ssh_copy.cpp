#include "core/remote/ssh_copy.h"

#include "core/model/error.h"
#include "core/model/text.h"
#include "core/model/version.h"
#include "core/platform/files/input_file.h"
#include "core/platform/system/installation.h"
#include "core/remote/link_failure.h"
#include "core/remote/login_slot.h"
#include "core/remote/ssh_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kindMark = "loadline-kind:";
constexpr std::size_t keptOutput = 4096;

// The script's own exit statuses.
constexpr int cannotWrite = 71;
constexpr int cannotRun = 72;

std::string contentsOf(const std::string& path)
{
    InputFile file(path);
    std::string bytes;
    std::string piece(1 << 16, '\0');
    while (const std::size_t size = file.read(bytes.size(), piece)) {
        bytes.append(piece, 0, size);
    }
    return bytes;
}

/// One run of the receiving script.
class Receiver {
public:
    Receiver(const Command& command, std::stop_token stop) : process_(command), stop_(std::move(stop)) {}

    /// What the host says it is. Empty if it has ended, or this was stopped.
    std::string awaitKind()
    {
        while (wait()) {
            const auto mark = output_.find(kindMark);
            if (const auto end = output_.find('\n', mark); end != std::string::npos) {
                return output_.substr(mark + kindMark.size(), end - mark - kindMark.size());
            }
            output_.erase(0, output_.size() - std::min(output_.size(), keptOutput));
        }
        return {};
    }

    void send(const std::string& program, const std::function<void(double)>& progress)
    {
        process_.send(fmt::format("{}\n", program.size()));
        process_.send(program);
        for (std::size_t unsent = program.size(); wait(); output_.clear()) {
            if (process_.unsent() < unsent) {
                unsent = process_.unsent();
                lastAdvance_ = std::chrono::steady_clock::now();
                progress(1 - static_cast<double>(unsent) / static_cast<double>(program.size()));
            }
        }
    }

    std::optional<int> status() const { return process_.status(); }
    bool dropped() const { return remote::droppedBeforeBanner(status(), process_.errors()); }
    std::string complaint() const
    {
        if (const std::string missing = remote::missingLibraries(process_.errors()); !missing.empty()) {
            return "the host lacks " + missing + "; install what is missing there, or build loadline-cli on the host";
        }
        const std::string words = sshComplaint(process_.errors());
        return words.empty() ? fmt::format("it ended with status {}", status().value_or(0)) : words;
    }

private:
    bool wait()
    {
        if (std::chrono::steady_clock::now() - lastAdvance_ > LinkTiming().helloTimeout) {
            throw Failure("the host has stopped answering");
        }
        output_ += process_.wait(100ms);
        return !stop_.stop_requested() && !process_.status();
    }

    PipedProcess process_;
    std::stop_token stop_;
    std::stop_callback<std::function<void()>> wakeOnStop_{stop_, [this] { process_.wake(); }};
    std::string output_;
    std::chrono::steady_clock::time_point lastAdvance_ = std::chrono::steady_clock::now();
};

/// False if it was stopped.
bool awaitSlot(remote::LoginSlot& slot, Nanoseconds delay, const std::stop_token& stop)
{
    const auto notBefore = std::chrono::steady_clock::now() + delay;
    while (!stop.stop_requested() && (std::chrono::steady_clock::now() < notBefore || !slot.tryAcquire())) {
        std::this_thread::sleep_for(remote::LoginSlot::pollInterval);
    }
    return !stop.stop_requested();
}

} // namespace

std::string recorderFor(std::string_view kind)
{
    constexpr std::string_view system = "Linux ";
    const std::string_view architecture = kind.starts_with(system) ? kind.substr(system.size()) : "";
    // The host chose these words, and must not choose a file with them.
    if (architecture.empty() ||
        architecture.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != std::string_view::npos) {
        throw Failure(fmt::format("there is no recorder for '{}'", printable(kind)));
    }
    const std::string portable = fmt::format("loadline-cli-linux-{}", architecture);
    auto path = findCompanion(portable);
    if (!path && kind == machineKind()) {
        path = findCompanion("loadline-cli");
    }
    if (!path) {
        throw Failure(fmt::format("this installation has no {}; install loadline-cli on the host", portable));
    }
    return *path;
}

Command sshCopyCommand(const std::string& host)
{
    static const std::string script = fmt::format(
        R"sh(d="{folder}"; t="$d/part-$$"; echo "{mark}$(uname -sm)"; read -r n || exit; umask 077; )sh"
        R"sh(trap 'rm -f "$t"' EXIT; trap exit HUP PIPE TERM; )sh"
        R"sh(mkdir -p "$d" && head -c "$n" >"$t" && [ $(wc -c <"$t") -eq "$n" ] && chmod 700 "$t" || exit {write}; )sh"
        // The loader stops at the first library that it lacks, unless it is asked for a list (ld.so(8)).
        R"sh("$t" --version </dev/null || {{ LD_TRACE_LOADED_OBJECTS=1 "$t" --version </dev/null 2>&1 | )sh"
        R"sh(grep ' => not found' >&2; exit {run}; }}; )sh"
        R"sh(mv -f "$t" "$d/loadline-cli" || exit {write})sh",
        fmt::arg("folder", copiedRecorderFolder), fmt::arg("mark", kindMark), fmt::arg("write", cannotWrite),
        fmt::arg("run", cannotRun));
    return sshScriptCommand(host, script, {std::string(version())});
}

bool copyRecorder(const Command& command, const std::stop_token& stop, const std::function<void(double)>& progress,
                  const std::function<std::string(std::string_view kind)>& choose)
{
    std::optional<Receiver> login;
    std::string kind;
    std::optional<Nanoseconds> delay = 0ns;
    for (int drops = 1; delay; ++drops) {
        remote::LoginSlot slot;
        if (!awaitSlot(slot, *delay, stop)) {
            return false;
        }
        kind = login.emplace(command, stop).awaitKind();
        delay = kind.empty() && login->dropped() ? remote::delayAfterDrop(drops, {}) : std::nullopt;
    }
    Receiver& receiver = login.value();
    std::string path;
    if (!kind.empty()) {
        path = choose(kind);
        receiver.send(contentsOf(path), progress);
    }
    if (stop.stop_requested()) {
        return false;
    }
    if (receiver.status() == cannotRun) {
        throw Failure(fmt::format("{} does not run there: {}", path, receiver.complaint()));
    }
    if (receiver.status() == cannotWrite) {
        throw Failure(fmt::format("cannot write to the home folder there: {}", receiver.complaint()));
    }
    if (kind.empty() || receiver.status() != 0) {
        throw Failure(receiver.complaint());
    }
    return true;
}

} // namespace loadline
