#include "core/platform/ipc/counter_socket.h"

#include <cstring>

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

namespace loadline {
namespace {

constexpr std::uint32_t layout = 0x4c4c5001; // "LLP", version 1.

struct Packet {
    std::uint32_t tag = layout;
    std::int32_t error = 0; ///< An errno, or 0 if a descriptor comes with it.
    std::uint32_t type = 0;
    std::int32_t cpu = 0;
    PerfConfig config{};
};

struct Envelope {
    Packet packet;
    iovec data{&packet, sizeof packet};
    alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))]{};

    msghdr header(bool withDescriptor)
    {
        msghdr message{};
        message.msg_iov = &data;
        message.msg_iovlen = 1;
        message.msg_control = withDescriptor ? control : nullptr;
        message.msg_controllen = withDescriptor ? CMSG_LEN(sizeof(int)) : 0;
        return message;
    }
};

} // namespace

std::optional<int> standardSocket()
{
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) {
        int domain = 0;
        socklen_t size = sizeof domain;
        if (getsockopt(stream, SOL_SOCKET, SO_DOMAIN, &domain, &size) == 0 && domain == AF_UNIX) {
            return stream;
        }
    }
    return std::nullopt;
}

std::error_code sendCounter(int socket, const PassedCounter& counter)
{
    const auto& [event, file] = counter;
    Envelope envelope{{.error = file.error().value(), .type = event.type, .cpu = event.cpu, .config = event.config}};
    msghdr message = envelope.header(static_cast<bool>(file));
    if (cmsghdr* rights = CMSG_FIRSTHDR(&message)) {
        const int descriptor = file->descriptor();
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(sizeof descriptor);
        std::memcpy(CMSG_DATA(rights), &descriptor, sizeof descriptor);
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) < 0 ? lastError() : std::error_code();
}

Result<PassedCounter> receiveCounter(int socket)
{
    Envelope envelope;
    msghdr message = envelope.header(true);
    const ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
    if (size <= 0) {
        return size < 0 ? lastError() : std::make_error_code(std::errc::not_connected);
    }
    int descriptor = -1;
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&message);
        rights != nullptr && rights->cmsg_level == SOL_SOCKET && rights->cmsg_type == SCM_RIGHTS) {
        std::memcpy(&descriptor, CMSG_DATA(rights), sizeof descriptor);
    }
    File file(descriptor);
    const Packet& packet = envelope.packet;
    if (size != sizeof packet || (message.msg_flags & MSG_TRUNC) != 0 || packet.tag != layout) {
        return std::make_error_code(std::errc::bad_message);
    }
    const PerfEvent event{packet.type, packet.config, packet.cpu};
    if (file) {
        return PassedCounter{event, std::move(file)};
    }
    // The kernel drops a descriptor for which the receiver has no room (unix(7)).
    return PassedCounter{event, std::error_code(packet.error != 0 ? packet.error : EMFILE, std::generic_category())};
}

Result<File> duplicate(const File& file)
{
    const int descriptor = fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0);
    if (descriptor < 0) {
        return lastError();
    }
    return File(descriptor);
}

} // namespace loadline
