#include "app/common/prometheus_options.h"

#include "app/common/option_parser.h"
#include "core/model/error.h"

namespace loadline {

void addPrometheusOptions(OptionParser& parser, prometheus::Choice& choice)
{
    const auto filled = [](const std::string& name, const std::string& text) {
        if (text.empty()) {
            throw UsageError(name + ": the value is empty");
        }
        return text;
    };
    const auto once = [&](const std::string& name, const char* placeholder, const char* help, std::string& value) {
        parser.value(name, placeholder, help, [name, filled, &value](const std::string& text) {
            if (!value.empty()) {
                throw UsageError(name + " may be given only once");
            }
            value = filled(name, text);
        });
    };
    once("--prometheus", "URL", "Read what this Prometheus server scraped from loadline-cli serve", choice.url);
    parser.value("--host", "GLOB", "Read only these hosts from Prometheus",
                 [filled, &choice](const std::string& text) { choice.hosts.push_back(filled("--host", text)); });
    once("--since", "WHEN", "From this long ago (30m, 2d) or this time (2026-03-01T10:15); default 1h before the end",
         choice.since);
    once("--until", "WHEN", "Up to this long ago or this time (default now)", choice.until);
    once("--step", "T", "At most one reading of a series in this time (default 1s, more for long ranges)", choice.step);
    once("--token-file", "FILE", "Prometheus's bearer token; else it is $LOADLINE_PROMETHEUS_TOKEN", choice.tokenFile);
    once("--ca-file", "FILE", "Trust these certificates for Prometheus, in place of the system's", choice.caFile);
}

bool asksForPrometheus(const prometheus::Choice& choice)
{
    if (choice.url.empty() && choice != prometheus::Choice()) {
        throw UsageError("--host, --since, --until, --step, --token-file and --ca-file need --prometheus");
    }
    return !choice.url.empty();
}

} // namespace loadline
