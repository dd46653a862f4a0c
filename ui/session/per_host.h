#pragma once

#include "ui/session/session.h"

#include <functional>
#include <map>

namespace loadline::ui {

/// One `T` for each of a session's hosts, for as long as that host is in the session. A pane keeps in it what has to
/// outlast a change of the current host.
template <typename T>
class PerHost {
public:
    using Make = std::function<std::unique_ptr<T>(Host&)>;

    /// `session` must outlive it.
    PerHost(const Session& session, const Make& make) : session_(session)
    {
        const auto add = [this, make](Host& host) { items_.emplace(&host, make(host)); };
        for (Host* host : session.hosts()) {
            add(*host);
        }
        QObject::connect(&session, &Session::hostAdded, &connections_, add);
        QObject::connect(&session, &Session::removingHost, &connections_,
                         [this](const Host& host) { items_.erase(&host); });
    }

    T& operator[](const Host& host) const { return *items_.at(&host); }
    T& current() const { return (*this)[session_.current()]; }

private:
    const Session& session_;
    std::map<const Host*, std::unique_ptr<T>> items_;
    QObject connections_;
};

} // namespace loadline::ui
