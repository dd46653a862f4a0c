#include "core/formats/kept/spool_owner.h"

#include <gtest/gtest.h>
#include <unistd.h>

namespace loadline::kept {
namespace {

using namespace std::chrono_literals;

/// Above PID_MAX_LIMIT.
constexpr Pid noSuchPid = 5'000'000;

class SpoolLiveness : public testing::Test {
protected:
    Liveness after(Nanoseconds silence)
    {
        signs.silence = silence;
        return judgeLiveness(signs, self, /*uptime=*/30s);
    }

    ProcessIdentity self{"node1", "machine1", "boot1", "pid:[1]", getpid()};
    SignsOfLife signs{.owner = SpoolOwner{{"node1", "machine1", "boot1", "pid:[1]", noSuchPid}, /*locked=*/true},
                      .lock = LockState::Free};
    ProcessIdentity& owner = signs.owner->process;
};

TEST_F(SpoolLiveness, AHeldLockOutweighsAllElse)
{
    signs.lock = LockState::Held;
    EXPECT_EQ(after(1000h), Liveness::Alive);
}

TEST_F(SpoolLiveness, ACrashOnThisMachineShowsAtOnceEvenWithoutLocks)
{
    EXPECT_EQ(after(0s), Liveness::Gone);
    signs.lock = LockState::Unknown;
    signs.owner->locked = false;
    EXPECT_EQ(after(0s), Liveness::Gone);
    owner.pid = getpid(); // Stopped by Ctrl-Z, perhaps.
    EXPECT_EQ(after(10h), Liveness::Alive);
}

TEST_F(SpoolLiveness, ARebootShowsAtOnceButIsNotConfusedWithAClone)
{
    owner.bootId = "boot0";
    signs.lock = LockState::Unknown;
    EXPECT_EQ(after(31s), Liveness::Gone);
    EXPECT_EQ(after(6s), Liveness::Alive);
}

TEST_F(SpoolLiveness, ThePidsOfAnotherContainerTellNothing)
{
    owner.pidNamespace = "pid:[2]";
    EXPECT_EQ(after(10s), Liveness::Alive);
    EXPECT_EQ(after(2min), Liveness::Silent);
}

TEST_F(SpoolLiveness, AnotherNodeGetsADayThoughItsLockLooksFree)
{
    owner.bootId = "boot2";
    for (const auto& [host, machine] : {std::pair("node2", "machine1"), std::pair("node1", "machine2")}) {
        owner.host = host;
        owner.machineId = machine;
        EXPECT_EQ(after(23h), Liveness::Alive);
        EXPECT_EQ(after(25h), Liveness::Silent);
    }
}

TEST_F(SpoolLiveness, WithoutAnOwnerOnlyAFreeLockOnTheRecordedHostShortensTheWait)
{
    signs = {.lock = LockState::Free, .recordedHost = "node1", .lastBlockSpan = 1500ms};
    EXPECT_EQ(after(0s), Liveness::Silent);
    signs.lastBlockSpan = 1min;
    EXPECT_EQ(after(70s), Liveness::Alive);
    EXPECT_EQ(after(3min), Liveness::Silent);
    signs.lock = LockState::Unknown;
    EXPECT_EQ(after(23h), Liveness::Alive);
    signs.lock = LockState::Free;
    signs.recordedHost = "node2";
    EXPECT_EQ(after(23h), Liveness::Alive);
    EXPECT_EQ(after(25h), Liveness::Silent);
}

} // namespace
} // namespace loadline::kept
