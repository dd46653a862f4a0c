#include "core/platform/ipc/http_server.h"

#include "core/platform/files/files.h"
#include "core/platform/system/worker.h"

#include <gmock/gmock.h>

#include <array>
#include <future>
#include <thread>

#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;
using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class HttpServerTest : public testing::Test {
protected:
    static constexpr int places = 16;

    HttpServerTest()
    {
        server.start([this](std::string_view path) { return answer(path); }, [this] { failed.set_value(); });
    }

    HttpReply answer(std::string_view path) const
    {
        if (path == "/throw") {
            throw std::runtime_error("no page");
        }
        if (path == "/slow") {
            std::this_thread::sleep_for(2s);
        }
        return path == "/large" ? large : HttpReply::text(200, std::string(path));
    }

    static void sendText(const File& client, std::string_view text)
    {
        send(client.descriptor(), text.data(), text.size(), MSG_NOSIGNAL);
    }

    File connectAndSend(std::string_view text) const
    {
        File client(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
        const timeval timeout{.tv_sec = 8}; // Less than the server's own, which would free every place.
        const int on = 1;
        setsockopt(client.descriptor(), SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
        setsockopt(client.descriptor(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}};
        EXPECT_EQ(connect(client.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
        sendText(client, text);
        return client;
    }

    std::vector<File> connectMany(int count, std::string_view text) const
    {
        std::vector<File> clients(count);
        for (File& client : clients) {
            client = connectAndSend(text);
        }
        return clients;
    }

    static std::string receiveAll(const File& client)
    {
        std::string text;
        std::array<char, 65536> part{};
        for (ssize_t size = 0; (size = recv(client.descriptor(), part.data(), part.size(), 0)) > 0;) {
            text.append(part.data(), static_cast<std::size_t>(size));
        }
        return text;
    }

    std::string get(const std::string& target) const
    {
        return receiveAll(connectAndSend("GET " + target + " HTTP/1.1\r\n\r\n"));
    }

    int listeningDescriptor() const
    {
        for (const NumberedEntry& entry : FileRoot().listNumbered("/proc/self/fd").valueOr({})) {
            sockaddr_in address{};
            socklen_t size = sizeof address;
            if (getsockname(entry.number, reinterpret_cast<sockaddr*>(&address), &size) == 0 &&
                address.sin_family == AF_INET && ntohs(address.sin_port) == server.port()) {
                return entry.number;
            }
        }
        return -1;
    }

    const HttpReply large = HttpReply::text(200, std::string(16 << 20, 'x')); ///< More than a socket's buffers hold.
    std::promise<void> failed;
    HttpServer server{"127.0.0.1", 0};
};

TEST_F(HttpServerTest, TheQueryIsNoPartOfThePath)
{
    EXPECT_THAT(get("/metrics?name=a"), EndsWith("\r\n\r\n/metrics"));
}

TEST_F(HttpServerTest, ARequestMayBeSplitAnywhere)
{
    constexpr std::string_view request = "GET /a HTTP/1.1\r\nHost: b\r\nC: d\r\n\r\n";
    for (std::size_t size = 1; size < request.size(); ++size) {
        const File client = connectAndSend(request.substr(0, size));
        get("/"); // By its reply, the server has read the first part.
        sendText(client, request.substr(size));
        ASSERT_THAT(receiveAll(client), EndsWith("\r\n\r\n/a")) << size;
    }
}

TEST_F(HttpServerTest, ALargeReplyArrivesWhole)
{
    EXPECT_TRUE(get("/large").ends_with("\r\n\r\n" + *large.body));
}

TEST_F(HttpServerTest, ClientsThatDoNotReadGiveWayAndShareOneBody)
{
    const auto stuck = connectMany(3 * places, "GET /large HTTP/1.1\r\n\r\n");
    EXPECT_THAT(get("/a"), EndsWith("/a"));
    EXPECT_GT(large.body.use_count(), 1);
    EXPECT_LE(large.body.use_count(), 1 + places);
    EXPECT_LT(receiveAll(stuck.front()).size(), large.body->size());
}

TEST_F(HttpServerTest, TricklingClientsGiveWay)
{
    const auto trickling = connectMany(3 * places, "GET / HTTP/1.1\r\nAccept: ");
    auto reply = std::async(std::launch::async, [this] { return get("/a"); });
    while (!isReady(reply, 20ms)) {
        for (const File& client : trickling) {
            sendText(client, "a");
        }
    }
    EXPECT_THAT(reply.get(), EndsWith("/a"));
}

TEST_F(HttpServerTest, TheTimeThatAReplyTakesToMakeCountsAgainstNoClient)
{
    const auto waiting = connectMany(places - 1, "GET /a HTTP/1.1\r\n");
    const File slow = connectAndSend("GET /slow HTTP/1.1\r\n\r\n");
    const auto crowd = connectMany(2, "");
    EXPECT_THAT(receiveAll(slow), EndsWith("/slow"));
    sendText(waiting.front(), "\r\n");
    EXPECT_THAT(receiveAll(waiting.front()), EndsWith("/a"));
}

TEST_F(HttpServerTest, AHandlerThatThrowsFailsOnlyItsRequest)
{
    EXPECT_THAT(get("/throw"), StartsWith("HTTP/1.1 500"));
    EXPECT_THAT(get("/a"), StartsWith("HTTP/1.1 200"));
}

TEST_F(HttpServerTest, AnotherMethodIsToldWhichAreAllowed)
{
    EXPECT_THAT(receiveAll(connectAndSend("PUT / HTTP/1.1\r\nContent-Length: 2\r\n\r\nab")),
                HasSubstr("\r\nAllow: GET, HEAD\r\n"));
}

TEST_F(HttpServerTest, HelperProgramsDoNotInheritThePort)
{
    EXPECT_EQ(fcntl(listeningDescriptor(), F_GETFD), FD_CLOEXEC);
}

TEST_F(HttpServerTest, LosingThePortIsReported)
{
    ASSERT_EQ(shutdown(listeningDescriptor(), SHUT_RDWR), 0);
    EXPECT_TRUE(isReady(failed.get_future(), 30s));
}

} // namespace
} // namespace loadline
