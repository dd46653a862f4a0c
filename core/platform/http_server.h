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
    /// Called with the path, on several threads at once.
    using Handler = std::function<HttpReply(const std::string& path)>;

    /// Takes the port; 0 asks for a free one. Clients wait until start(). Throws Failure with just the cause.
    HttpServer(const std::string& host, std::uint16_t port);
    /// Cuts off the clients that are left.
    ~HttpServer();

    std::uint16_t port() const;
    /// `onFailure` is called, on one of the server's threads, if it can no longer accept clients.
    void start(Handler handler, std::function<void()> onFailure);

private:
    class Server;
    std::unique_ptr<Server> server_;
};

} // namespace loadline
