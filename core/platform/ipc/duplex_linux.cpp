#include "core/platform/ipc/duplex.h"

#include "core/model/error.h"

#include <algorithm>
#include <climits>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

namespace loadline {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t pieceSize = std::size_t{64} << 10; // All that a pipe holds by default.
constexpr std::size_t longestErrorTail = 4096;

bool isPassing(std::error_code error)
{
    return error == std::errc::interrupted || error == std::errc::resource_unavailable_try_again;
}

File copyOf(int stream)
{
    return File(fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

} // namespace

Duplex::Duplex(File input, File output, File errors)
    : input_(std::move(input)),
      output_(std::move(output)),
      errors_(std::move(errors)),
      waker_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))
{
    if (!waker_) {
        throw Failure("cannot set up the link: " + lastError().message());
    }
    buffer_.resize(pieceSize);
}

Duplex Duplex::overStandardStreams()
{
    Duplex streams(copyOf(STDIN_FILENO), copyOf(STDOUT_FILENO));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return streams;
}

void Duplex::send(std::string_view bytes)
{
    if (output_) {
        queue_.erase(0, std::exchange(sent_, 0));
        queue_ += bytes;
    }
}

void Duplex::closeOutput()
{
    output_ = File();
    queue_.clear();
    sent_ = 0;
}

std::string_view Duplex::wait(Nanoseconds timeout)
{
    using RealClock = std::chrono::steady_clock;
    const auto deadline = RealClock::now() + std::clamp<Nanoseconds>(timeout, 0ns, 1h);
    while (true) {
        const bool sending = unsent() > 0;
        pollfd files[] = {{input_.descriptor(), POLLIN, 0},
                          {sending ? output_.descriptor() : -1, POLLOUT, 0},
                          {errors_.descriptor(), POLLIN, 0},
                          {waker_.descriptor(), POLLIN, 0}};
        const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - RealClock::now());
        poll(files, std::size(files), static_cast<int>(std::max(left, 0ms).count()));
        const auto& [input, output, errors, waker] = files;
        if (output.revents != 0) {
            writeSome();
        }
        if (errors.revents != 0) {
            readErrors();
        }
        eventfd_t wakes = 0;
        const bool woken = waker.revents != 0 && eventfd_read(waker_.descriptor(), &wakes) == 0;
        if (input.revents != 0) {
            return readSome(input_);
        }
        if (woken || (sending && unsent() == 0) || RealClock::now() >= deadline) {
            return {};
        }
    }
}

void Duplex::wake() const
{
    eventfd_write(waker_.descriptor(), 1);
}

void Duplex::readErrors()
{
    pollfd errors{errors_.descriptor(), POLLIN, 0};
    if (poll(&errors, 1, 0) > 0) {
        errorTail_ += readSome(errors_);
        errorTail_.erase(0, errorTail_.size() - std::min(errorTail_.size(), longestErrorTail));
    }
}

/// O_NONBLOCK would also change the descriptor for whoever shares it, such as the login shell. A pipe that polls as
/// writable takes PIPE_BUF bytes without blocking (pipe(7)).
void Duplex::writeSome()
{
    const char* bytes = queue_.data() + sent_;
    ssize_t size = ::send(output_.descriptor(), bytes, unsent(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (size < 0 && lastError() == std::errc::not_a_socket) {
        size = write(output_.descriptor(), bytes, std::min<std::size_t>(unsent(), PIPE_BUF));
    }
    if (size >= 0) {
        sent_ += static_cast<std::size_t>(size);
    } else if (!isPassing(lastError())) {
        closeOutput();
    }
}

std::string_view Duplex::readSome(File& file)
{
    const ssize_t size = read(file.descriptor(), buffer_.data(), buffer_.size());
    if (size > 0) {
        return {buffer_.data(), static_cast<std::size_t>(size)};
    }
    if (size == 0 || !isPassing(lastError())) {
        file = File();
    }
    return {};
}

} // namespace loadline
