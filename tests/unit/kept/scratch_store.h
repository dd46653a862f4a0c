#pragma once

#include "core/formats/capture/spool.h"
#include "core/platform/files/file_system.h"
#include "tests/support/scratch_tree.h"
#include "tests/unit/capture/captures.h"

#include <thread>

#include <gtest/gtest.h>

namespace loadline::test {

/// A store in folders of the test's own.
class WithStore : public testing::Test {
protected:
    using State = KeptRecording::State;

    void TearDown() override { Spool::closeAll(); }

    static bool eventually(const std::function<bool()>& condition)
    {
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
        while (!condition()) {
            if (std::chrono::steady_clock::now() > deadline) {
                return false;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        return true;
    }

    static Frames variedFrames(int count)
    {
        return steadyFrames(count, std::chrono::milliseconds(250), 20,
                            [](int frame, SeriesId id) { return frame * id % 101; });
    }

    static std::string bytesOf(ByteSource& source)
    {
        std::string bytes(source.size().value(), '\0');
        for (std::size_t done = 0, count = 1; count > 0 && done < bytes.size(); done += count) {
            count = source.read(done, std::span(bytes).subspan(done));
        }
        return bytes;
    }

    /// Those of a complete capture with no damage.
    Frames framesOf(const KeptRecording& recording) const
    {
        CaptureReader reader = readerOf(bytesOf(*store.open(recording)));
        Frames frames = readAll(reader);
        EXPECT_TRUE(reader.finished() && reader.warnings().empty());
        return frames;
    }

    /// The one recording that is listed.
    KeptRecording only() const
    {
        const auto all = store.list();
        EXPECT_EQ(all.size(), 1U);
        return all.at(0);
    }

    static unsigned permissionsOf(const std::string& path)
    {
        return static_cast<unsigned>(std::filesystem::status(path).permissions());
    }

    ScratchTree tree;
    KeptRecordings store{tree.path("/data/kept"), tree.path("/cache/spools")};
};

} // namespace loadline::test
