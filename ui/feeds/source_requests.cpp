#include "ui/feeds/source_requests.h"

#include "ui/feeds/feed.h"

namespace loadline::ui {

void switchSource(Feed& feed, const std::string& id, bool on)
{
    Settings settings = feed.settings();
    std::erase(settings.without, id);
    if (id == hardwareCountersSource) {
        settings.options.hardwareCounters = on;
    } else if (!on) {
        settings.without.push_back(id);
    }
    feed.request(settings);
}

bool needsEnabling(const SourceStatus& status)
{
    return status.id == "dram" && status.enabled && status.problem == GapReason::Denied;
}

void enableDram(Feed& feed)
{
    SourceOptions options = feed.settings().options;
    options.dramAuthorisation = {DramAuthorisation::Through::Polkit, options.dramAuthorisation.attempt + 1};
    feed.request(&Settings::options, options);
}

} // namespace loadline::ui
