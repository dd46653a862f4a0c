#pragma once

#include "core/platform/files/files.h"

namespace loadline {

/// The streams to and from another program, neither of which can hold up the other. Use it from one thread, except
/// for wake(). Only wait() blocks.
class Duplex {
public:
    /// Of `errors`, which may be no file, only the end is kept. Throws Failure.
    Duplex(File input, File output, File errors = {});
    /// Takes over this process's standard input and output. What a library prints there from now on goes to standard
    /// error.
    static Duplex overStandardStreams();

    /// Queues `bytes`. They are dropped once the output is closed.
    void send(std::string_view bytes);
    std::size_t unsent() const { return queue_.size() - sent_; }
    void closeOutput();
    /// By either side.
    bool outputClosed() const { return !output_; }

    /// Waits until there is input or its end, the queue has gone out or wake() is called, for `timeout` at most.
    /// Returns the next piece of input, which may be empty, and is valid until the next call.
    std::string_view wait(Nanoseconds timeout);
    /// Cuts the present or next wait() short. Safe from any thread.
    void wake() const;

    bool inputEnded() const { return !input_; }
    /// Takes in what the error stream holds by now, as wait() does.
    void readErrors();
    const std::string& errors() const { return errorTail_; }

private:
    void writeSome();
    std::string_view readSome(File& file);

    File input_;
    File output_;
    File errors_;
    File waker_;
    std::string queue_;
    std::size_t sent_ = 0;
    std::string buffer_;
    std::string errorTail_;
};

} // namespace loadline
