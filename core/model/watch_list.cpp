#include "core/model/watch_list.h"

#include "core/model/secrets.h"

namespace loadline {

std::string describePatterns(const WatchList& watch)
{
    std::string text;
    const auto add = [&text](const char* kind, const std::vector<std::string>& patterns) {
        for (const std::string& pattern : patterns) {
            text.append(text.empty() ? "the " : " or the ").append(kind).append(" '");
            text.append(maskSecrets(pattern)).append("'");
        }
    };
    add("name", watch.names);
    add("command line", watch.commandLines);
    add("cgroup", watch.cgroups);
    return text;
}

} // namespace loadline
