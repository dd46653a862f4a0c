#pragma once

#include "core/formats/prometheus/choice.h"
#include "core/platform/system/machine.h"
#include "core/remote/ssh_command.h"
#include "core/sampling/settings.h"

#include <optional>

namespace loadline {

class OptionParser;

/// What the options that both programs share come to.
struct Options {
    Machine machine;
    /// With no command and no option that picks processes, it watches those that use a GPU.
    Settings settings;
    std::vector<std::string> command; ///< To launch; empty if there is none.
    bool verbose = false;
};

struct WindowOptions : Options {
    std::vector<std::string> files; ///< To open.
    std::string columns;            ///< Of those among them that have no header.
    bool live = true;               ///< False if this machine is not to be sampled.
    std::vector<SshTarget> hosts;   ///< To record in place of this machine. `settings` are then theirs.
    prometheus::Choice fleet;
};

/// Gathers the shared options from a parser, which it must outlive.
class SharedOptions {
public:
    /// --sysroot and --verbose.
    void addGeneral(OptionParser& parser);
    /// The options that say what to watch, and --interval.
    void addWatch(OptionParser& parser);
    /// --dram-sudo, for the commands that have a terminal to ask on.
    void addDramSudo(OptionParser& parser);

    /// Whether any of addWatch()'s options has asked for something.
    bool asksToWatch() const { return !pids_.empty() || settings_ != Settings(); }
    /// Checks the parsed options against the machine. Throws Failure.
    Options resolve(std::vector<std::string> command) const;
    /// The same for other hosts, which look up the process ids themselves. Throws UsageError.
    WindowOptions resolveOn(const std::vector<std::string>& hosts, const std::string& recorder) const;

private:
    std::string sysroot_;
    bool verbose_ = false;
    std::vector<Pid> pids_;
    Settings settings_;
};

/// The command line of `loadline`. None if --help or --version was answered. Throws UsageError or Failure.
std::optional<WindowOptions> parseWindowOptions(int argc, const char* const* argv);

/// --columns. `columns` must outlive the parser.
void addColumnsOption(OptionParser& parser, std::string& columns);

/// The time that `option` was given as `text`. Throws UsageError.
Nanoseconds parseTimeOption(std::string_view option, const std::string& text);

} // namespace loadline
