#pragma once

#include "core/formats/prometheus/choice.h"
#include "core/formats/prometheus/range_query.h"

#include <QUrl>

namespace loadline::ui {

/// How to reach a Prometheus server.
struct PrometheusServer {
    QUrl url;               ///< With no user, query or final slash.
    QByteArray token;       ///< Never to be shown, logged or stored.
    QByteArray authorities; ///< Certificates in PEM form. Empty: the system's.
};

/// A choice that has been checked.
struct FleetRequest {
    PrometheusServer server;
    prometheus::Windows windows;
    std::vector<std::string> hosts;
};

/// From the choice's file, else from the environment; may be empty. Throws Failure.
QByteArray tokenFor(const prometheus::Choice& choice);

/// Needs no QApplication. Throws UsageError, or Failure for a file that cannot be read.
FleetRequest checkChoice(const prometheus::Choice& choice, const QByteArray& token, prometheus::Instant now);
prometheus::Instant currentInstant();

} // namespace loadline::ui
