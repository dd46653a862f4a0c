#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace loadline {

struct HttpReply {
    unsigned status = 200;
    std::string contentType;
    std::shared_ptr<const std::string> body; ///< Not null. Shared, so that many clients cost one copy.

    static HttpReply text(unsigned status, std::string text);
};

/// Answers GET and HEAD on one thread of its own, which yields to the rest of the program. The descriptors, memory
/// and time that clients can take up are all bounded. It is in the library loadline_http.
class HttpServer {
public:
    using Handler = std::function<HttpReply(std::string_view path)>;

    /// Takes the port; 0 asks for a free one. Clients wait until start(). Throws Failure with just the cause.
    HttpServer(const std::string& host, std::uint16_t port);
    /// Cuts off the clients that are left.
    ~HttpServer();

    std::uint16_t port() const;
    /// Both are called on the server's thread; `onFailure` if it can no longer accept clients.
    void start(Handler handler, std::function<void()> onFailure);

private:
    struct Impl;

    std::unique_ptr<Impl> impl_;
};

} // namespace loadline
