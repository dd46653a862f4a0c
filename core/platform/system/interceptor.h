#pragma once

#include "core/platform/perf/perf_event.h"

#include <atomic>
#include <functional>

namespace loadline {

/// Stands between the collectors and the kernel's files, perf counters and ioctls, for `doctor --snapshot`.
/// Each function gets the real call, and its result is what the collector sees. It is called from any thread.
class Interceptor {
public:
    template <typename T>
    using Call = const std::function<Result<T>()>&;

    virtual ~Interceptor() = default;

    /// `kind` is "read", "link", "device" or "exists". The last has no text, only an error or none.
    virtual Result<std::string> text(std::string_view kind, std::string_view path, Call<std::string> call) = 0;
    virtual Result<std::vector<std::string>> list(std::string_view path, Call<std::vector<std::string>> call) = 0;
    virtual Result<File> open(std::string_view path, Call<File> call) = 0;
    /// `kind` is "read" or "ioctl", on a file from open().
    virtual Result<std::string> textOf(std::string_view kind, const File& file, Call<std::string> call) = 0;
    virtual Result<File> openCounter(const PerfEvent& event, Call<File> call) = 0;
    virtual Result<PerfCount> count(const File& counter, Call<PerfCount> call) = 0;
};

/// Gives the process's interceptor of type `T`, if it has one. Calls that this thread makes meanwhile are not
/// intercepted, so a function can hand the interceptor a call to itself.
template <typename T>
class Interception {
public:
    /// `interceptor` must last as long as the process, since a thread that hangs in a driver is never joined.
    static void install(T& interceptor) { installed = &interceptor; }

    Interception() : interceptor_(installed)
    {
        if (interceptor_ != nullptr && std::exchange(underWay, true)) {
            interceptor_ = nullptr;
        }
    }
    Interception(const Interception&) = delete;
    Interception& operator=(const Interception&) = delete;
    ~Interception()
    {
        if (interceptor_ != nullptr) {
            underWay = false;
        }
    }

    explicit operator bool() const { return interceptor_ != nullptr; }
    T* operator->() const { return interceptor_; }

private:
    static inline std::atomic<T*> installed = nullptr;
    static inline thread_local bool underWay = false;

    T* interceptor_;
};

} // namespace loadline
