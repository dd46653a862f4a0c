#include "core/platform/ipc/http_server.h"

#include "core/model/error.h"

#include <httplib.h>

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <system_error>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t maxClients = 16;
constexpr std::size_t maxRequestBytes = 8192;
constexpr auto timeout = 10s; ///< Prometheus's default scrape timeout.
constexpr auto timeoutWhileCrowded = 250ms;
constexpr int niceness = 5;

struct Pressure {
    std::atomic<bool> crowded = false; ///< A client is waiting for a thread.
    std::atomic<bool> stopping = false;
};

/// One connection. httplib's own stream has a timeout for each read but no limit on the whole, so a client that
/// trickles could keep a thread, grow a buffer and hold up quitting without end.
class Connection final : public httplib::Stream {
public:
    Connection(int descriptor, const Pressure& pressure) : descriptor_(descriptor), pressure_(pressure) {}
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { ::close(descriptor_); } // NOLINT(modernize-use-override)

    // NOLINTBEGIN(modernize-use-override): which of these are virtual depends on httplib's version.
    bool is_readable() const { return taken_ < received_ || waitFor(POLLIN); }
    bool is_writable() const { return waitFor(POLLOUT); }
    bool wait_readable() const { return is_readable(); }
    bool wait_writable() const { return is_writable(); }
    void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
    void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const {}
    socket_t socket() const { return descriptor_; }
    time_t duration() const { return std::chrono::duration_cast<std::chrono::milliseconds>(age()).count(); }

    ssize_t read(char* data, std::size_t size)
    {
        while (taken_ == received_) {
            if (received_ == request_.size() || !waitFor(POLLIN)) {
                return -1;
            }
            const ssize_t count =
                ::recv(descriptor_, &request_.at(received_), request_.size() - received_, MSG_DONTWAIT);
            if (count > 0) {
                received_ += static_cast<std::size_t>(count);
            } else if (count == 0 || errno != EAGAIN) {
                return count;
            }
        }
        size = std::min(size, received_ - taken_);
        std::copy_n(&request_.at(taken_), size, data);
        taken_ += size;
        return static_cast<ssize_t>(size);
    }

    ssize_t write(const char* data, std::size_t size)
    {
        for (std::size_t sent = 0; sent < size;) {
            if (!waitFor(POLLOUT)) {
                return -1;
            }
            const ssize_t count = ::send(descriptor_, data + sent, size - sent, MSG_DONTWAIT | MSG_NOSIGNAL);
            if (count >= 0) {
                sent += static_cast<std::size_t>(count);
            } else if (errno != EAGAIN) {
                return -1;
            }
        }
        return static_cast<ssize_t>(size);
    }
    // NOLINTEND(modernize-use-override)

private:
    std::chrono::nanoseconds age() const { return std::chrono::steady_clock::now() - opened_; }

    /// Only the time spent waiting for the client counts against it when others need its thread.
    bool waitFor(short event) const
    {
        constexpr int sliceMilliseconds = 50;
        pollfd wanted{descriptor_, event, 0};
        if (::poll(&wanted, 1, 0) > 0) {
            return true;
        }
        while (!pressure_.stopping && age() < timeout && !(pressure_.crowded && waited_ >= timeoutWhileCrowded)) {
            const std::chrono::nanoseconds before = age();
            const bool ready = ::poll(&wanted, 1, sliceMilliseconds) > 0;
            waited_ += age() - before;
            if (ready) {
                return true;
            }
        }
        return false;
    }

    int descriptor_;
    const Pressure& pressure_;
    std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
    mutable std::chrono::nanoseconds waited_{};
    std::array<char, maxRequestBytes> request_{};
    std::size_t received_ = 0;
    std::size_t taken_ = 0;
};

/// Holds up accepting while every thread is busy. httplib's pool would queue clients until the sampler had no
/// descriptors left; this way they wait in the kernel.
class BoundedPool final : public httplib::TaskQueue {
public:
    using Queued = decltype(std::declval<httplib::TaskQueue&>().enqueue({})); // void or bool, by httplib's version.

    explicit BoundedPool(Pressure& pressure) : pressure_(pressure) {}

    Queued enqueue(std::function<void()> job) override
    {
        std::unique_lock lock(mutex_);
        pressure_.crowded = busy_ == maxClients;
        freed_.wait(lock, [this] { return busy_ < maxClients; });
        pressure_.crowded = false;
        ++busy_;
        return pool_.enqueue([this, job = std::move(job)] {
            job();
            const std::scoped_lock done(mutex_);
            --busy_;
            freed_.notify_one();
        });
    }

    void shutdown() override { pool_.shutdown(); }

private:
    Pressure& pressure_;
    std::mutex mutex_;
    std::condition_variable freed_;
    std::size_t busy_ = 0;
    httplib::ThreadPool pool_{maxClients};
};

/// A content provider is sent as it is. A body would be copied for each client, and compressed at brotli's slowest.
void send(const HttpReply& reply, httplib::Response& response)
{
    response.status = reply.status;
    response.set_content_provider(reply.body->size(), reply.contentType,
                                  [body = reply.body](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                      return offset < body->size() &&
                                             sink.write(body->data() + offset, std::min(length, body->size() - offset));
                                  });
}

class BoundedServer final : public HttpServer, httplib::Server {
public:
    BoundedServer(const std::string& host, std::uint16_t port)
    {
        new_task_queue = [this] { return new BoundedPool(pressure_); };
        // httplib's default is SO_REUSEPORT, with which a second server would silently take half the scrapes.
        set_socket_options([](socket_t descriptor) {
            const int on = 1;
            ::setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
        });
        set_tcp_nodelay(true);
        requireAddress(host);
        errno = 0;
        port_ = port == 0 ? bind_to_any_port(host) : bind_to_port(host, port) ? port : -1;
        if (port_ < 0) {
            throw Failure(errno != 0 ? std::generic_category().message(errno) : "the address cannot be bound");
        }
        ::listen(svr_sock_, SOMAXCONN); // httplib lets only five clients wait.
    }

    ~BoundedServer() override
    {
        if (!listener_.joinable()) {
            ::close(svr_sock_.exchange(INVALID_SOCKET));
            return;
        }
        pressure_.stopping = true;
        while (!is_running() && !ended_) { // Until then, stop() does nothing.
            std::this_thread::sleep_for(1ms);
        }
        stop();
        listener_.join();
    }

    std::uint16_t port() const override { return static_cast<std::uint16_t>(port_); }

    void start(Hooks hooks) override
    {
        set_pre_routing_handler([answer = hooks.answer](const httplib::Request& request, httplib::Response& response) {
            if (request.method == "GET" || request.method == "HEAD") {
                send(answer(request.path), response);
            } else {
                response.status = 405;
                response.set_header("Allow", "GET, HEAD");
            }
            return HandlerResponse::Handled;
        });
        listener_ = std::thread([this, hooks = std::move(hooks)] {
            // The pool's threads inherit both. On Linux, niceness belongs to the thread.
            hooks.begin();
            ::setpriority(PRIO_PROCESS, 0, ::getpriority(PRIO_PROCESS, 0) + niceness);
            listen_after_bind();
            ended_ = true;
            if (!pressure_.stopping) {
                hooks.failure();
            }
        });
    }

private:
    /// httplib does not say why it could not bind.
    static void requireAddress(const std::string& host)
    {
        addrinfo* found = nullptr;
        if (const int error = ::getaddrinfo(host.c_str(), nullptr, nullptr, &found); error != 0) {
            throw Failure(::gai_strerror(error));
        }
        ::freeaddrinfo(found);
    }

    /// A template, since later versions of httplib want the two addresses as well.
    template <typename Self>
    static void answerOnce(Self& self, Connection& connection)
    {
        bool closed = false;
        const auto ignoreRanges = [](httplib::Request& request) { request.ranges.clear(); };
        if constexpr (requires { self.process_request(connection, true, closed, ignoreRanges); }) {
            self.process_request(connection, true, closed, ignoreRanges);
        } else {
            self.process_request(connection, "", 0, "", 0, true, closed, ignoreRanges);
        }
    }

    bool process_and_close_socket(socket_t descriptor) override
    {
        Connection connection(descriptor, pressure_);
        answerOnce(*this, connection);
        return true;
    }

    Pressure pressure_;
    int port_ = -1;
    std::atomic<bool> ended_ = false;
    std::thread listener_;
};

std::unique_ptr<HttpServer> listenOn(const std::string& host, std::uint16_t port)
{
    return std::make_unique<BoundedServer>(host, port);
}

} // namespace

const HttpServer::Listen loadlineHttpListen = listenOn;

} // namespace loadline
