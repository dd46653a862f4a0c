#pragma once

#include <chrono>
#include <string>
#include <string_view>

/// Safe from any thread. A thread of the log's own writes the messages, so that no caller waits for the disk. Until
/// start() is called, they go nowhere.
namespace loadline::log {

/// Logs to a rotating file NAME.log in the state folder. `verbose` adds debug messages, and copies all to standard
/// error. Returns the file's path, or nothing if it cannot be written, which stops no one.
std::string start(std::string_view name, bool verbose);
/// Waits for the messages so far to be written, for half a second at most. So do start() and exit().
void flush(std::chrono::milliseconds timeout = std::chrono::milliseconds(500));

void debug(std::string_view message);
void info(std::string_view message);
/// A fault that is word for word one already logged is left out, so this may be called on every tick.
void fault(std::string_view message);

} // namespace loadline::log
