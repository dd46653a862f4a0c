#include "tests/fuzz/consume.h"

#include "core/formats/combine.h"
#include "core/model/error.h"
#include "tests/fuzz/fuzzer.h"

#include <algorithm>
#include <cmath>

namespace loadline::test {
namespace {

class BytesInMemory final : public ByteSource {
public:
    explicit BytesInMemory(std::string_view bytes) : bytes_(bytes) {}

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override
    {
        return offset < bytes_.size() ? bytes_.copy(buffer.data(), buffer.size(), offset) : 0;
    }
    std::optional<std::uint64_t> size() const override { return bytes_.size(); }

private:
    std::string_view bytes_;
};

void query(const Snapshot& snapshot)
{
    const TimeRange extent = snapshot.extent();
    snapshot.events(extent);
    for (const auto& [id, series] : snapshot.directory()->series()) {
        snapshot.at(id, extent.to);
        snapshot.summaries(id, extent, 100);
        snapshot.statistics(id, extent);
    }
}

} // namespace

std::unique_ptr<ByteSource> sourceOf(std::string_view bytes)
{
    return std::make_unique<BytesInMemory>(bytes);
}

void consume(FrameSource& source, History& history)
{
    Nanoseconds before{-1};
    while (const FramePtr frame = source.next()) {
        expect(frame->time > before);
        before = frame->time;
        const std::vector<Sample>& samples = frame->samples;
        expect(std::ranges::adjacent_find(samples, std::greater_equal(), &Sample::series) == samples.end());
        for (const Sample& sample : samples) {
            expect(sample.span >= Nanoseconds{0} && std::isfinite(sample.reading.value().value_or(0)));
        }
        history.append(frame);
    }
    source.warnings();
    query(*history.snapshot());
}

void consumeText(std::string_view text)
{
    try {
        auto inputs = openHosts(sourceOf(text), "input");
        inputs.push_back(inputs.front()); // So that one host is merged.
        for (const HostRecording& host : combine(std::move(inputs))) {
            History history(host.recording);
            consume(*host.open({}), history);
        }
    } catch (const Failure&) {
        return; // A refusal is a proper answer.
    }
}

} // namespace loadline::test
