#include "core/collect/process/disk_meter.h"

#include "core/collect/process/proc_status.h"
#include "core/collect/read_failure.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace loadline {
namespace {

/// The io file of a process passes to root as soon as it has let go of its memory (task_dump_owner in fs/proc/base.c).
bool isExiting(const ProcStat& stat)
{
    return stat.exited() || (stat.residentPages == 0 && stat.state != 'Z' && !stat.kernelThread);
}

} // namespace

std::optional<IoCounters> parseIoCounters(std::string_view io)
{
    const std::string lines = '\n' + std::string(io); // statusNumber() skips the first.
    const auto number = [&lines](std::string_view key) { return statusNumber(lines, key).value_or(-1); };
    const IoCounters counters{{number("read_bytes"), number("write_bytes")}, {number("rchar"), number("wchar")}};
    return counters.storage.covers({}) && counters.calls.covers({}) ? std::optional(counters) : std::nullopt;
}

std::optional<DiskBytes> DiskAccount::advanceTo(DiskBytes counters)
{
    const auto before = std::exchange(counters_, counters);
    std::vector<Debt> debts = std::exchange(debts_, {});
    if (!before || !counters.covers(*before)) {
        return std::nullopt;
    }
    // A child's counters arrive in one piece, and since parents are read before children, on this tick or the next.
    // If they do not, nobody waited for it (SIGCHLD is ignored). The largest go first, as a miss costs most there.
    std::ranges::sort(debts, std::greater(),
                      [](const Debt& debt) { return std::max(debt.bytes.read, debt.bytes.written); });
    DiskBytes rise = counters - *before;
    for (const Debt& debt : debts) {
        if (rise.covers(debt.bytes)) {
            rise = rise - debt.bytes;
        } else if (!debt.old) {
            debts_.push_back({debt.bytes, true});
        }
    }
    return rise;
}

void DiskAccount::inherit(const DiskAccount& gone)
{
    if (gone.counters_) {
        debts_.push_back({*gone.counters_});
    }
    for (const Debt& debt : gone.debts_) {
        debts_.push_back({debt.bytes});
    }
}

bool UncountedTraffic::isPresent(std::int64_t counted, Nanoseconds span)
{
    // Waits are sampled, so several ticks in a row can miss them.
    const Nanoseconds remembered = std::max<Nanoseconds>(std::chrono::seconds(3), 8 * span);

    if (counted > 0) {
        sinceCounted_ = left_ = Nanoseconds{0};
    } else if (waitedUncounted()) {
        left_ = remembered;
    } else {
        left_ -= std::min(left_, span);
        sinceCounted_ = sinceCounted_ ? std::optional(*sinceCounted_ + span) : std::nullopt;
    }
    waited_ = false;
    return left_ > Nanoseconds{0};
}

DiskMeter::DiskMeter(Pid pid, bool newborn) : file_(fmt::format("/proc/{}/io", pid))
{
    if (newborn) {
        counters_ = IoCounters{};
        account_.advanceTo({});
        callAccount_.advanceTo({});
    }
}

void DiskMeter::read(const ProcessMeter& process, bool childrenWatched, const FileRoot& root, std::string& buffer)
{
    const auto& progress = process.progress();
    reapedStranger_ = !childrenWatched && progress && progress->reaped > Nanoseconds{0};
    if (process.failure()) {
        failure_ = *process.failure();
    } else if (process.mayHaveRun() || account_.awaitsChildren() || callAccount_.awaitsChildren()) {
        readCounters(process.stat(), root, buffer); // Traffic is charged to the task that runs.
    }
}

void DiskMeter::readCounters(const ProcStat& stat, const FileRoot& root, std::string& buffer)
{
    const auto text = file_.read(root, buffer);
    const std::error_code error = text ? std::make_error_code(std::errc::bad_message) : text.error();
    if (const auto counters = text ? parseIoCounters(*text) : std::nullopt) {
        counters_ = counters;
        failure_.reset();
    } else if (error == std::errc::no_such_file_or_directory && root.exists(fmt::format("/proc/{}/stat", stat.id.id))) {
        failure_ = Gap{GapReason::Unsupported, "this kernel lacks CONFIG_TASK_IO_ACCOUNTING", {}};
    } else if (!isAbsence(error) && !(isDenial(error) && isExiting(stat))) { // Else the rest shows in its parent.
        failure_ = gapForRead("/proc/PID/io", error);
    }
}

void DiskMeter::inherit(const DiskMeter& gone)
{
    account_.inherit(gone.account_);
    callAccount_.inherit(gone.callAccount_);
    uncountedReads_.inherit(gone.uncountedReads_);
    uncountedWrites_.inherit(gone.uncountedWrites_);
    reapedStranger_ |= !gone.account_.counters();
}

std::optional<DiskRates> DiskMeter::settle(std::optional<Nanoseconds> span)
{
    if (failure_ || !span) {
        account_ = callAccount_ = {};
    }
    if (failure_) {
        return DiskRates{*failure_, *failure_};
    }
    const auto bytes = counters_ ? account_.advanceTo(counters_->storage) : std::nullopt;
    const auto calls = counters_ ? callAccount_.advanceTo(counters_->calls) : std::nullopt;
    if (!bytes || span <= Nanoseconds{0}) {
        return std::nullopt;
    }
    const auto rate = [&](std::int64_t count) {
        return Reading(static_cast<double>(count) / toSeconds(*span),
                       reapedStranger_ && count > 0 ? Qualifier::Approximate : Qualifier::None);
    };
    const auto estimate = [&](std::int64_t count) {
        return Reading(static_cast<double>(count) / toSeconds(*span),
                       count > 0 ? Qualifier::Approximate : Qualifier::LowerBound);
    };
    DiskRates rates{rate(bytes->read), rate(bytes->written)};
    const DiskBytes passed = calls.value_or(DiskBytes{});
    // Shortly after counted traffic it is too early for an estimate, but a 0 is in doubt already.
    if (*bytes == DiskBytes{}) {
        if (uncountedReads_.waitedThisTick() && passed.read > 0) {
            rates.read = estimate(0);
        }
        if (uncountedWrites_.waitedThisTick() && passed.written > 0) {
            rates.write = estimate(0);
        }
    }
    if (uncountedReads_.isPresent(bytes->read, *span)) {
        // If it stores about what it reads, the waits may be for those writes, and the reads from a pipe.
        if (bytes->written == 0 || passed.read > 0) {
            rates.read = estimate(2 * bytes->written >= passed.read ? 0 : passed.read);
        }
    }
    if (uncountedWrites_.isPresent(bytes->written, *span)) {
        rates.write = estimate(passed.written);
    }
    return rates;
}

} // namespace loadline
