#include "core/formats/merge/shifted_source.h"

#include "core/model/directory.h"

namespace loadline::merging {
namespace {

class ShiftedSource final : public FrameSource {
public:
    ShiftedSource(std::unique_ptr<FrameSource> source, Recording recording, Nanoseconds offset,
                  std::vector<std::string> notes)
        : source_(std::move(source)), recording_(std::move(recording)), offset_(offset), notes_(std::move(notes))
    {
    }

    const Recording& recording() const override { return recording_; }
    double progress() const override { return source_->progress(); }

    std::vector<std::string> warnings() const override
    {
        std::vector<std::string> all = source_->warnings();
        all.insert(all.begin(), notes_.begin(), notes_.end());
        return all;
    }

    FramePtr next() override
    {
        FramePtr original = source_->next();
        if (!original || offset_ == Nanoseconds{0}) {
            return original;
        }
        auto frame = std::make_shared<Frame>(*original);
        directory_.advance(*original);
        frame->shift(offset_, directory_);
        return frame;
    }

private:
    std::unique_ptr<FrameSource> source_;
    Recording recording_;
    Nanoseconds offset_;
    std::vector<std::string> notes_;
    Directory directory_;
};

} // namespace

std::unique_ptr<FrameSource> shifted(std::unique_ptr<FrameSource> source, Recording recording, Nanoseconds offset,
                                     std::vector<std::string> notes)
{
    return std::make_unique<ShiftedSource>(std::move(source), std::move(recording), offset, std::move(notes));
}

} // namespace loadline::merging
