#include "core/platform/ipc/http_server.h"

#include "core/model/error.h"
#include "core/platform/system/system.h"

#include <chrono>
#include <deque>
#include <thread>
#include <utility>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_static_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/span_body.hpp>
#include <boost/beast/http/write.hpp>

#include <fcntl.h>
#include <sys/resource.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;
namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using std::chrono::steady_clock;

constexpr std::size_t maxClients = 16;
constexpr std::size_t maxRequestBytes = 8192;
constexpr auto clientTimeout = 10s; ///< For the whole exchange. It is Prometheus's default scrape timeout.
constexpr auto timeoutWhileCrowded = 250ms;
constexpr auto retryInterval = 10ms;
constexpr int niceness = 5;

} // namespace

struct HttpServer::Impl {
    /// One request and its reply. It lives for as long as a read or a write is pending.
    struct Client {
        Client(tcp::socket socket, steady_clock::time_point now) : stream(std::move(socket)), admitted(now) {}

        boost::beast::tcp_stream stream;
        steady_clock::time_point admitted;
        boost::beast::flat_static_buffer<maxRequestBytes> buffer;
        http::request_parser<http::empty_body> request;
        http::response<http::span_body<const char>> response;
        HttpReply reply; ///< Owns the response's body.
    };

    asio::io_context context;
    tcp::acceptor acceptor{context};
    tcp::socket next{context}; ///< Accepted, and waiting for a place. Those behind it wait in the kernel.
    asio::steady_timer retry{context};
    std::deque<std::weak_ptr<Client>> clients; ///< Oldest first.
    steady_clock::duration inHandler{};
    std::uint16_t port = 0;
    Handler handler;
    std::function<void()> onFailure;
    std::thread thread;

    /// Stands still while a reply is made, since no client is served then.
    steady_clock::time_point clientTime() const { return steady_clock::now() - inHandler; }

    void listen(const tcp::endpoint& address)
    {
        acceptor = tcp::acceptor(context, address.protocol());
        fcntl(acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
        acceptor.set_option(tcp::acceptor::reuse_address(true));
        if (address.address().is_v6()) {
            acceptor.set_option(asio::ip::v6_only(false));
        }
        acceptor.bind(address);
        acceptor.listen();
        port = acceptor.local_endpoint().port();
    }

    void later(void (Impl::*step)())
    {
        retry.expires_after(retryInterval);
        retry.async_wait([this, step](error_code) { (this->*step)(); });
    }

    void accept()
    {
        acceptor.async_accept(next, [this](error_code error) {
            if (!error) {
                admit();
            } else if (error == asio::error::invalid_argument) { // The socket was shut down, as by `ss --kill`.
                onFailure();
            } else { // Descriptors or memory ran out, or the connection failed.
                later(&Impl::accept);
            }
        });
    }

    void admit()
    {
        std::erase_if(clients, [](const auto& client) { return client.expired(); });
        if (clients.size() == maxClients) {
            const auto oldest = clients.front().lock();
            if (clientTime() - oldest->admitted < timeoutWhileCrowded) {
                later(&Impl::admit);
                return;
            }
            oldest->stream.close();
            clients.pop_front();
        }
        const auto client = std::make_shared<Client>(std::move(next), clientTime());
        clients.push_back(client);
        client->stream.expires_after(clientTimeout);
        client->request.header_limit(maxRequestBytes);
        http::async_read_header(
            client->stream, client->buffer, client->request, [this, client](error_code error, std::size_t) {
                sendReply(client, error ? HttpReply::text(400, "Bad request\n") : answer(client->request.get()));
            });
        accept();
    }

    HttpReply answer(const http::request_header<>& request)
    {
        if (request.method() != http::verb::get && request.method() != http::verb::head) {
            return HttpReply::text(405, "Method not allowed\n");
        }
        const std::string_view target(request.target().data(), request.target().size());
        try {
            const auto begun = steady_clock::now();
            HttpReply reply = handler(target.substr(0, target.find('?')));
            inHandler += steady_clock::now() - begun;
            return reply;
        } catch (const std::exception& error) {
            return HttpReply::text(500, error.what());
        }
    }

    static void sendReply(const std::shared_ptr<Client>& client, HttpReply reply)
    {
        auto& response = client->response;
        response.result(reply.status);
        response.set(http::field::content_type, reply.contentType);
        if (response.result() == http::status::method_not_allowed) {
            response.set(http::field::allow, "GET, HEAD");
        }
        response.content_length(reply.body->size());
        response.keep_alive(false);
        if (client->request.get().method() != http::verb::head) {
            response.body() = {reply.body->data(), reply.body->size()};
        }
        client->reply = std::move(reply);
        http::async_write(client->stream, response, [client](error_code, std::size_t) {});
    }
};

HttpReply HttpReply::text(unsigned status, std::string text)
{
    return {status, "text/plain; charset=utf-8", std::make_shared<const std::string>(std::move(text))};
}

HttpServer::HttpServer(const std::string& host, std::uint16_t port) : impl_(std::make_unique<Impl>())
{
    error_code error;
    for (const auto& address : tcp::resolver(impl_->context).resolve(host, std::to_string(port), error)) {
        try {
            impl_->listen(address);
            return;
        } catch (const boost::system::system_error& failure) {
            error = failure.code();
        }
    }
    throw Failure(error.message());
}

HttpServer::~HttpServer()
{
    impl_->context.stop();
    if (impl_->thread.joinable()) {
        impl_->thread.join();
    }
}

std::uint16_t HttpServer::port() const
{
    return impl_->port;
}

void HttpServer::start(Handler handler, std::function<void()> onFailure)
{
    impl_->handler = std::move(handler);
    impl_->onFailure = std::move(onFailure);
    impl_->thread = std::thread([impl = impl_.get()] {
        becomeBackgroundThread("http");
        setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + niceness); // On Linux, of this thread alone.
        impl->accept();
        impl->context.run();
    });
}

} // namespace loadline
