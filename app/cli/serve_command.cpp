#include "app/cli/serve_command.h"

#include "app/cli/dram_sudo.h"
#include "app/cli/program.h"
#include "app/cli/stop_on_signals.h"
#include "app/common/messages.h"
#include "app/common/option_parser.h"
#include "app/common/sampler_start.h"
#include "core/formats/prometheus/exporter.h"
#include "core/formats/prometheus/page.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/ipc/http_server.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace loadline {
namespace {

constexpr std::size_t maxThreads = 1000;

std::size_t parseThreads(const std::string& text)
{
    const auto count = parseNumber<std::size_t>(text);
    if (!count || *count > maxThreads) {
        throw UsageError(fmt::format("--threads: '{}' is not a number from 0 to {}", text, maxThreads));
    }
    return *count;
}

HttpReply answer(prometheus::Exporter& exporter, std::string_view path)
{
    if (path != "/metrics") {
        return HttpReply::text(path == "/" ? 200 : 404, "Loadline's metrics are at /metrics\n");
    }
    auto page = exporter.page();
    return page ? HttpReply{200, prometheus::pageContentType, std::move(page)}
                : HttpReply::text(503, "Loadline has no readings yet\n");
}

} // namespace

void ServeCommand::addTo(OptionParser& parser)
{
    parser.value("--listen", "ADDRESS:PORT", fmt::format("Where to listen (default {})", address(port_)),
                 [this](const std::string& text) { parseListen(text); });
    parser.value("--threads", "N", fmt::format("Publish the N busiest threads, {} at most (default 0)", maxThreads),
                 [this](const std::string& text) { threads_ = parseThreads(text); });
    parser.footer("Options that pick processes, devices or sources may be repeated.");
}

void ServeCommand::parseListen(const std::string& text)
{
    const std::size_t colon = text.rfind(':');
    std::string host = text.substr(0, colon);
    const bool bracketed = host.starts_with('[') && host.ends_with(']');
    if (bracketed) {
        host = host.substr(1, host.size() - 2);
    }
    const auto port = colon == std::string::npos ? std::nullopt : parseNumber<std::uint16_t>(text.substr(colon + 1));
    // An empty address is most often a shell variable that was not set, and must not come to mean every interface.
    if (!port || host.empty() || host.find_first_of(bracketed ? "[]/ " : "[]/ :") != std::string::npos) {
        throw UsageError(fmt::format("--listen: '{0}' is not an address and a port, such as 127.0.0.1:{1}, [::1]:{1} "
                                     "or, for every interface, 0.0.0.0:{1}",
                                     text, ServeCommand().port_));
    }
    host_ = std::move(host);
    port_ = *port;
}

std::string ServeCommand::address(std::uint16_t port) const
{
    return host_.find(':') == std::string::npos ? fmt::format("{}:{}", host_, port)
                                                : fmt::format("[{}]:{}", host_, port);
}

void ServeCommand::run(Options options) const
{
    Settings& settings = options.settings;
    settings.commandLines = false;
    if (threads_ == 0) {
        settings.without.emplace_back("thread"); // What is not published need not be read.
    } else if (std::ranges::count(settings.without, "thread") > 0) {
        throw UsageError("--threads cannot go with --without thread");
    }

    // The server's thread uses these, so they are made before it.
    std::optional<prometheus::Exporter> exporter;
    SamplingLoop loop;
    std::atomic<bool> serverFailed = false;
    std::optional<HttpServer> server;
    try {
        server.emplace(host_, port_);
    } catch (const Failure& error) {
        throw Failure(
            fmt::format("cannot listen on {}: {}; --listen sets another address", address(port_), error.what()));
    }

    std::stop_source starting;
    const SignalWatcher signals = stopOnSignals(loop, starting);
    const DramSudo dramSudo;
    Sampler sampler(options.machine, settings, dramSudo.collectors());
    dramSudo.authorise(options, starting.get_token());
    startSampler(sampler, driverTimeout, starting.get_token());

    exporter.emplace(prometheus::Exposition(sampler.recording(), settings.interval, threads_), options.machine.clock);
    const auto onFrame = [&, started = false](const FramePtr& frame) mutable {
        exporter->append(frame);
        if (std::exchange(started, true)) {
            return;
        }
        const auto giveUp = [&serverFailed, &loop] {
            serverFailed = true;
            loop.stop();
        };
        server->start([&exporter](std::string_view path) { return answer(*exporter, path); }, giveUp);
        tellUser(cliName, fmt::format("serving http://{}/metrics", address(server->port())));
    };
    loop.hurry(); // However long the interval, there is soon something to serve.
    loop.run(sampler, {.frame = onFrame});
    if (serverFailed) {
        throw Failure(fmt::format("can no longer accept connections on {}", address(server->port())));
    }
}

} // namespace loadline
