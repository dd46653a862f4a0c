#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace loadline {

struct HttpReply {
    int status = 200;
    std::string contentType;
    std::shared_ptr<const std::string> body; ///< Not empty. Shared, so that many clients cost one copy.
};

/// Answers GET and HEAD on threads of its own, which yield to the rest of the program. The threads, descriptors,
/// memory and time that clients can take up are all bounded. It is in the library loadline_http.
class HttpServer {
public:
    /// All are called on the server's threads.
    struct Hooks {
        std::function<void()> begin;                              ///< First, on the thread that starts the others.
        std::function<HttpReply(const std::string& path)> answer; ///< On several threads at once.
        std::function<void()> failure;                            ///< If it can no longer accept clients.
    };

    /// Takes the port; 0 asks for a free one. Clients wait until start(). Throws Failure with just the cause.
    using Listen = std::unique_ptr<HttpServer> (*)(const std::string& host, std::uint16_t port);

    /// Throws Failure if the server is a module that cannot be loaded.
    static Listen load();

    /// Cuts off the clients that are left.
    virtual ~HttpServer() = default;

    virtual std::uint16_t port() const = 0;
    virtual void start(Hooks hooks) = 0;
};

/// What the module exports. Call HttpServer::load() for it.
extern "C" const HttpServer::Listen loadlineHttpListen;

} // namespace loadline
