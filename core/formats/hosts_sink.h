#pragma once

#include "core/formats/checkpoint_series.h"
#include "core/model/frame_stream.h"

namespace loadline {

/// Takes the frames of one or more hosts, in order of time, into one file. As a FrameSink, it takes the first host's.
class HostsSink : public FrameSink {
public:
    /// `host` is its place among those that the sink was made for. The frame has been through a CheckpointEncoder.
    virtual void writeFor(std::size_t host, const Frame& frame) = 0;
    void write(const Frame& frame) final { writeFor(0, checkpoints_.encode(frame)); }

private:
    CheckpointEncoder checkpoints_;
};

/// Gathers the text of a format, and hands it on in large pieces.
class TextWriter : public HostsSink {
public:
    void writeFor(std::size_t host, const Frame& frame) final
    {
        constexpr std::size_t bufferSize = std::size_t{1} << 18;
        append(host, frame);
        if (text_.size() >= bufferSize) {
            flush();
        }
    }

    void flush() final
    {
        output_.write(text_);
        text_.clear();
    }

    void finish() final
    {
        appendEnd();
        flush();
    }

protected:
    /// `output` must outlive it.
    explicit TextWriter(ByteSink& output) : output_(output) {}

    std::string& text() { return text_; }

private:
    virtual void append(std::size_t host, const Frame& frame) = 0;
    virtual void appendEnd() {}

    ByteSink& output_;
    std::string text_;
};

} // namespace loadline
