#include "core/formats/interleaving.h"

#include <algorithm>

namespace loadline {
namespace {

/// A frame for each time at which `frame` has earlier events, and then one of the rest. The first has the declarations.
std::deque<FramePtr> piecesOf(const FramePtr& frame)
{
    if (frame->events.empty() || frame->events.front().time >= frame->time) {
        return {frame};
    }
    std::deque<FramePtr> pieces;
    Frame piece = frame->declarations();
    piece.time = frame->events.front().time;
    const auto moveTo = [&](Nanoseconds time) {
        if (time > piece.time) {
            pieces.push_back(std::make_shared<const Frame>(std::move(piece)));
            piece = Frame{.time = time};
        }
    };
    for (const Event& event : frame->events) {
        moveTo(std::min(event.time, frame->time));
        piece.events.push_back(event);
    }
    moveTo(frame->time);
    Frame rest = *frame;
    rest.setDeclarations({});
    rest.events = std::move(piece.events);
    pieces.push_back(std::make_shared<const Frame>(std::move(rest)));
    return pieces;
}

} // namespace

Interleaving::Interleaving(const std::vector<FrameSource*>& hosts) : hosts_(hosts.size())
{
    for (std::size_t number = 0; number < hosts.size(); ++number) {
        hosts_[number].source = hosts[number];
        enqueue(number);
    }
}

std::optional<Interleaving::Turn> Interleaving::next()
{
    // Only now, so that a source that has been stopped meanwhile gives no further frame.
    if (last_) {
        enqueue(*last_);
        last_.reset();
    }
    if (due_.empty()) {
        return std::nullopt;
    }
    const std::size_t number = due_.top().second;
    due_.pop();
    Turn turn{number, std::move(hosts_[number].ready.front())};
    hosts_[number].ready.pop_front();
    last_ = number;
    return turn;
}

void Interleaving::enqueue(std::size_t number)
{
    Host& host = hosts_[number];
    if (host.ready.empty()) {
        const FramePtr frame = host.source->next();
        if (!frame) {
            return;
        }
        host.ready = hosts_.size() == 1 ? std::deque{frame} : piecesOf(frame);
    }
    due_.emplace(host.ready.front()->time, number);
}

} // namespace loadline
