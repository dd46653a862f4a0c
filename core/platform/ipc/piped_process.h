#pragma once

#include "core/model/time.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace loadline {

/// A program to start, with no shell.
struct Command {
    std::vector<std::string> arguments;   ///< The first is the program, which is looked for in PATH.
    std::vector<std::string> environment; ///< "NAME=value" entries, on top of Loadline's own.
};

/// A child whose three standard streams lead to this process. It has no terminal, so it cannot prompt there.
/// Use it from one thread, except for wake(). Only wait() and the destructor block.
class PipedProcess {
public:
    /// Throws Failure if it cannot be started.
    explicit PipedProcess(const Command& command);
    /// Closes its input, and then ends it and what it started. That takes under a second.
    ~PipedProcess();

    /// Queues `bytes` for its standard input. They are dropped if it has closed that.
    void send(std::string_view bytes);
    /// How much of what was queued it has yet to take.
    std::size_t unsent() const;

    /// Waits until there is output, it has ended or taken all that was queued, or wake() is called, for `timeout` at
    /// most. Returns the next piece of its standard output, which may be empty, and is valid until the next call.
    std::string_view wait(Nanoseconds timeout);
    /// Cuts the present or next wait() short. Safe from any thread.
    void wake();

    /// True once all its standard output has been returned.
    bool outputEnded() const;
    /// Its exit status, or 128 plus a signal. None until wait() has seen it end.
    std::optional<int> status() const;
    /// The last few kilobytes of its standard error.
    const std::string& errors() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

} // namespace loadline
