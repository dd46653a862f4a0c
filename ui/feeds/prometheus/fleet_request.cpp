#include "ui/feeds/prometheus/fleet_request.h"

#include "core/model/text.h"
#include "core/model/units.h"
#include "ui/theme/text.h"

#include <QDateTime>
#include <QFile>
#include <QHostAddress>
#include <fmt/format.h>

#include <algorithm>

namespace loadline::ui {
namespace {

using prometheus::Instant;
using prometheus::Milliseconds;

constexpr qint64 largestToken = 16 << 10;
constexpr qint64 largestAuthorities = 4 << 20;
constexpr std::chrono::years longestRange{10};

QByteArray contentsOf(const std::string& path, std::string_view what, qint64 most)
{
    QFile file(expandHome(QFile::decodeName(path.c_str())));
    if (!file.open(QIODevice::ReadOnly)) {
        throw Failure(fmt::format("cannot read the {}: {}", what, file.errorString().toStdString()));
    }
    const QByteArray contents = file.read(most + 1);
    if (contents.size() > most || contents.trimmed().isEmpty()) {
        throw Failure(fmt::format("the {} is {}", what, contents.size() > most ? "too large to be one" : "empty"));
    }
    return contents;
}

/// No message repeats the text, which could hold a secret.
QUrl serverUrl(const std::string& text)
{
    QUrl url(QString::fromStdString(text).trimmed(), QUrl::StrictMode);
    if (!url.isValid() || url.host().isEmpty() || (url.scheme() != "http" && url.scheme() != "https")) {
        throw UsageError("the server's address is not a URL such as https://prometheus.example.org:9090");
    }
    if (!url.userInfo().isEmpty()) {
        throw UsageError("the server's address may hold no user name or password. Use a bearer token");
    }
    if (url.hasQuery() || url.hasFragment()) {
        throw UsageError("the server's address may have no ? or # part");
    }
    url = url.adjusted(QUrl::StripTrailingSlash);
    url.setPath(url.path() == "/" ? QString() : url.path());
    return url;
}

void checkToken(const PrometheusServer& server)
{
    if (std::ranges::any_of(server.token, [](unsigned char letter) { return letter <= ' ' || letter > '~'; })) {
        throw UsageError("the bearer token is not one word of printable ASCII");
    }
    const bool local = server.url.host() == "localhost" || QHostAddress(server.url.host()).isLoopback();
    if (!server.token.isEmpty() && server.url.scheme() == "http" && !local) {
        throw UsageError("the bearer token would cross the network in the clear. Use https, or an ssh tunnel to "
                         "localhost");
    }
}

/// The program's usual times, and days.
std::optional<Milliseconds> lengthOf(std::string_view text)
{
    const bool days = text.ends_with('d');
    const auto length = parseDuration(days ? std::string(text.substr(0, text.size() - 1)) + "h" : std::string(text));
    return length ? std::optional(std::chrono::round<Milliseconds>(*length) * (days ? 24 : 1)) : std::nullopt;
}

Instant timeOf(std::string_view text, Instant now)
{
    if (text == "now") {
        return now;
    }
    const bool bareNumber = parseNumber<double>(text).has_value(); // It could be a year, Unix time or seconds ago.
    std::optional<Instant> time;
    if (const auto ago = lengthOf(text.substr(text.starts_with('-') ? 1 : 0)); ago && !bareNumber) {
        time = now - *ago;
    } else if (const auto date = QDateTime::fromString(QString::fromUtf8(text), Qt::ISODateWithMs); date.isValid()) {
        time = Instant(Milliseconds(date.toMSecsSinceEpoch()));
    } else {
        throw UsageError(fmt::format("'{}' is neither a time ago such as 30m, 6h or 2d, nor a date such as "
                                     "2026-03-01 10:15",
                                     printable(text)));
    }
    if (*time < Instant(longestRange)) {
        throw UsageError(fmt::format("'{}' is before 1980", printable(text)));
    }
    return *time;
}

prometheus::Windows windowsOf(const prometheus::Choice& choice, Instant now)
{
    const Instant until = trimmed(choice.until).empty() ? now : std::min(now, timeOf(trimmed(choice.until), now));
    const Instant since =
        trimmed(choice.since).empty() ? until - std::chrono::hours(1) : timeOf(trimmed(choice.since), now);
    if (since > now) {
        throw UsageError("the time range starts in the future");
    }
    if (until - since > longestRange) {
        throw UsageError("the time range is longer than the limit of 10 years");
    }
    const auto step = lengthOf(trimmed(choice.step));
    if (!trimmed(choice.step).empty() && step.value_or(Milliseconds(0)) < Milliseconds(10)) {
        throw UsageError(
            fmt::format("the step '{}' is not a time from 10ms up, such as 15s or 5m", printable(choice.step)));
    }
    return prometheus::Windows::covering(since, until, step);
}

} // namespace

QByteArray tokenFor(const prometheus::Choice& choice)
{
    return choice.tokenFile.empty() ? qgetenv("LOADLINE_PROMETHEUS_TOKEN").trimmed()
                                    : contentsOf(choice.tokenFile, "token file", largestToken).trimmed();
}

FleetRequest checkChoice(const prometheus::Choice& choice, const QByteArray& token, Instant now)
{
    FleetRequest request;
    request.server.url = serverUrl(choice.url);
    request.server.token = token.trimmed();
    checkToken(request.server);
    request.windows = windowsOf(choice, now);
    request.hosts = choice.hosts;
    if (!choice.caFile.empty()) {
        request.server.authorities = contentsOf(choice.caFile, "CA file", largestAuthorities);
    }
    return request;
}

Instant currentInstant()
{
    return std::chrono::floor<Milliseconds>(std::chrono::system_clock::now());
}

} // namespace loadline::ui
