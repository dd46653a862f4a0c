#include "core/formats/capture/block_scanner.h"
#include "core/formats/capture/capture_reader.h"
#include "core/formats/capture/wire.h"
#include "core/model/error.h"
#include "tests/fuzz/consume.h"
#include "tests/fuzz/fuzzer.h"
#include "tests/fuzz/mutate.h"

namespace loadline::test {
namespace {

using namespace capture;

void readByDigests(std::string_view bytes)
{
    CaptureReader reader(sourceOf(bytes), "input");
    History history(reader.recording(), {.memory = 0, .exitedTasks = 1});
    while (const auto digest = reader.nextDigest()) {
        history.append(*digest);
    }
    consume(reader, history);
    if (const auto missing = history.missingDetail(history.snapshot()->extent(), 1000)) {
        reader.seek(missing->from);
        history.setDetail(readDetail(reader, *missing));
        consume(reader, history);
    }
}

void readByFrames(std::string_view bytes)
{
    CaptureReader reader(sourceOf(bytes), "input");
    History history(reader.recording());
    consume(reader, history);
}

/// Changes one block under a good checksum, since the reader would otherwise only skip it.
std::string withOneBlockMutated(std::string bytes, unsigned dice)
{
    static Compressor compressor;
    const auto source = sourceOf(bytes);
    BlockScanner scanner(*source);
    std::vector<Block> blocks;
    while (const auto block = scanner.next()) {
        blocks.push_back(*block);
    }
    if (blocks.empty()) {
        return mutated(bytes);
    }
    Block block = blocks[dice % blocks.size()];
    std::string contents(scanner.contents(block).value_or(""));
    if (dice / 16 % 8 == 0) {
        // A copy goes to the end, at once or after anything up to years, which is how a capture gets longer.
        const std::chrono::microseconds pause(dice / 128 % 2 == 0 ? 0 : std::int64_t{1} << (dice / 256 % 50));
        const Nanoseconds after = blocks.back().until + pause;
        return bytes + compressor.makeBlock(block.kind, after, after + block.until - block.after, contents);
    }
    if (dice / 16 % 8 == 1) {
        auto& time = dice / 128 % 2 == 0 ? block.after : block.until;
        LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(&time), sizeof time, sizeof time);
    } else {
        contents = mutatedRecord(contents, dice / 128);
    }
    return bytes.replace(block.offset, headerSize + block.storedSize,
                         compressor.makeBlock(block.kind, block.after, block.until, contents));
}

} // namespace
} // namespace loadline::test

using namespace loadline;

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    try {
        test::readByFrames(test::asText(data, size));
        test::readByDigests(test::asText(data, size));
    } catch (const Failure&) {
        return 0; // A refusal is a proper answer.
    }
    return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room, unsigned seed)
{
    if (seed % 8 == 0) {
        return LLVMFuzzerMutate(data, size, room);
    }
    try {
        const std::string bytes = test::withOneBlockMutated(std::string(test::asText(data, size)), seed / 8);
        return bytes.copy(reinterpret_cast<char*>(data), room);
    } catch (const capture::OverLimit&) {
        return LLVMFuzzerMutate(data, size, room);
    }
}
