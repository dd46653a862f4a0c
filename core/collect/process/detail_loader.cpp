#include "core/collect/process/detail_loader.h"

#include "core/collect/process/detail_reader.h"

namespace loadline {

DetailLoader::DetailLoader(FileRoot root) : reader_(std::make_shared<Reader>(std::move(root))) {}

bool DetailLoader::load(std::vector<Request> wanted, bool withCgroups, Nanoseconds timeout, ProcessTable& table)
{
    if (pending_.valid()) {
        deliver({}, table);
        return false;
    }
    if (wanted.empty()) {
        return true;
    }
    pending_ = worker_.run([reader = reader_, requests = std::move(wanted), withCgroups] {
        std::vector<std::pair<TaskId, ProcessDetails>> found;
        found.reserve(requests.size());
        for (const Request& request : requests) {
            found.emplace_back(request.id, reader->read(request, withCgroups));
        }
        return found;
    });
    deliver(timeout, table);
    return true;
}

void DetailLoader::deliver(Nanoseconds timeout, ProcessTable& table)
{
    if (isReady(pending_, timeout)) {
        for (auto& [id, details] : pending_.get()) {
            table.setDetails(id, std::move(details));
        }
    }
}

} // namespace loadline
