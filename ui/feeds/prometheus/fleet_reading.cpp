#include "ui/feeds/prometheus/fleet_reading.h"

#include "core/formats/prometheus/host_reader.h"
#include "ui/feeds/prometheus/http_fetch.h"
#include "ui/theme/text.h"

namespace loadline::ui {
namespace {

template <typename Work>
auto withServer(const FleetRequest& request, const std::stop_token& stop, const Work& work)
{
    try {
        return work(makeHttpFetch(request.server, stop));
    } catch (const Failure& failure) {
        throw Failure(request.server.url.toString().toStdString() + ": " + failure.what());
    }
}

} // namespace

std::vector<std::string> listFleet(const FleetRequest& request, const std::stop_token& stop)
{
    return withServer(request, stop, [&](const prometheus::Fetch& fetch) {
        std::vector<std::string> names;
        for (const prometheus::Target& target : prometheus::findTargets(fetch, request.windows)) {
            names.push_back(target.recording.host);
        }
        return names;
    });
}

std::vector<StoredRecording> readFleet(const FleetRequest& request, const std::stop_token& stop,
                                       const std::function<void(double)>& progress)
{
    return withServer(request, stop, [&](const prometheus::Fetch& fetch) {
        const auto targets = prometheus::chooseTargets(prometheus::findTargets(fetch, request.windows), request.hosts);
        std::vector<StoredRecording> hosts;
        const auto overall = [&](double share) {
            progress((static_cast<double>(hosts.size()) + share) / static_cast<double>(targets.size()));
        };
        for (const prometheus::Target& target : targets) {
            const auto reader = prometheus::makeHostReader(fetch, target, request.windows);
            hosts.push_back(storeRecording(displayText(target.recording.host), *reader, stop, overall));
        }
        return hosts;
    });
}

} // namespace loadline::ui
