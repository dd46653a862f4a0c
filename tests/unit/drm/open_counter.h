#pragma once

#include "core/platform/files/files.h"

#include <gtest/gtest.h>

#include <sys/inotify.h>
#include <unistd.h>

namespace loadline::test {

/// Has the kernel count the opens of some files, or of some folders and what is in them.
class OpenCounter {
public:
    void watch(const std::string& path) const
    {
        // Closes are asked for too, since the kernel merges equal events that follow one another.
        ASSERT_GE(inotify_add_watch(events_.descriptor(), path.c_str(), IN_OPEN | IN_CLOSE), 0) << path;
    }
    /// Since the last call.
    int take() const
    {
        int opens = 0;
        alignas(inotify_event) char buffer[4096];
        for (ssize_t size = 0; (size = read(events_.descriptor(), buffer, sizeof buffer)) > 0;) {
            for (const char* next = buffer; next < buffer + size;) {
                const auto* event = reinterpret_cast<const inotify_event*>(next);
                opens += (event->mask & IN_OPEN) != 0 ? 1 : 0;
                next += sizeof *event + event->len;
            }
        }
        return opens;
    }

private:
    File events_{inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
};

} // namespace loadline::test
