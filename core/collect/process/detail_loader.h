#pragma once

#include "core/collect/process/process_table.h"
#include "core/platform/system/worker.h"

namespace loadline {

/// Reads ProcessDetails on a thread of its own: a command line or an environment cannot be read while its process is
/// stuck holding its memory map, and a user's name may come from a directory server.
class DetailLoader {
public:
    struct Request {
        TaskId id;
        std::string name;
        std::optional<std::uint64_t> rankOfStack; ///< None leaves the environment unread.
    };

    explicit DetailLoader(FileRoot root);

    /// Puts the details of `wanted` into the table if they come within `timeout`, or else during a later call.
    /// While an earlier request is still out, this one is ignored, and the result is false.
    bool load(std::vector<Request> wanted, bool withCgroups, Nanoseconds timeout, ProcessTable& table);

private:
    class Reader;

    void deliver(Nanoseconds timeout, ProcessTable& table);

    std::shared_ptr<Reader> reader_;
    Worker worker_{"details"};
    std::future<std::vector<std::pair<TaskId, ProcessDetails>>> pending_;
};

} // namespace loadline
