#include "core/remote/frame_codec.h"

#include "core/formats/capture/frames_block.h"

namespace loadline::remote {

using namespace capture;

Message FrameEncoder::encode(const Frame& original)
{
    const Frame& frame = checkpoints_.encode(original);
    directory_.advance(frame);
    FramesEncoder block(time_, {});
    block.add(frame, encodeChanges(frame, described_).bytes(), directory_);
    Message message{MessageKind::Frame, {}, std::exchange(time_, frame.time), frame.time};
    for (const std::string& part : block.contents()) {
        message.contents += part;
    }
    return message;
}

Frame FrameDecoder::decode(const Message& message)
{
    require(message.after == time_);
    const BlockHeader header{.after = message.after, .until = message.until};
    ChangeDecoder changes(metrics_);
    std::vector<Frame> frames = decodeFrames(header, message.contents, false, changes);
    require(frames.size() == 1);
    directory_.requireRoomFor(frames.front());
    directory_.advance(frames.front());
    decodeSamples(header, message.contents, directory_, frames);
    time_ = message.until;
    checkpoints_.add(std::move(frames.front()));
    return *checkpoints_.take(true);
}

} // namespace loadline::remote
