#pragma once

#include "app/cli/snapshot/lines.h"
#include "core/platform/system/clock.h"

#include <atomic>
#include <map>
#include <span>

namespace loadline::test {

struct SavedCall {
    std::int64_t at = 0; ///< Like all times here, in microseconds since the snapshot began.
    std::optional<std::int64_t> took;
    const Json* answer = nullptr;
};

/// A snapshot's calls by question and time, and the clock that they move.
class SavedCalls final : public Clock {
public:
    explicit SavedCalls(std::vector<Json> lines);

    Nanoseconds monotonic() const override;
    Nanoseconds sinceBoot() const override;
    WallTime wall() const override;

    const std::vector<Json>& lines() const { return lines_; }
    std::int64_t now() const { return now_; }
    /// Calls that were saved from `time` to `until` are this tick's own. Equal times mean a tick of another pace.
    void beginTick(std::int64_t time, std::int64_t until);

    /// In order of time.
    std::span<const SavedCall> all(std::string_view kind, std::string_view subject) const;
    /// This tick's next call, or else the nearest in time. Null if that was never asked.
    const SavedCall* find(std::string_view kind, std::string_view subject) const;
    /// Lets the call's time pass. False if it never returned, and then the clock goes past the snapshot's end.
    bool take(const SavedCall& call);
    /// The text of `call`, with each counter in it as it stood now, if now lies between two calls.
    std::string textNow(std::string_view kind, std::string_view subject, const SavedCall& call) const;
    /// Whether any file at or below `path` answered.
    bool showsPath(std::string_view path) const;

private:
    bool isOfThisTick(const SavedCall& call) const { return call.at >= now_ && call.at < until_; }
    Nanoseconds since(const char* origin) const;

    std::vector<Json> lines_;
    std::map<std::pair<std::string, std::string>, std::vector<SavedCall>> calls_;
    std::atomic<std::int64_t> now_ = 0;
    std::atomic<std::int64_t> until_ = 0;
};

} // namespace loadline::test
