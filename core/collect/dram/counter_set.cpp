#include "core/collect/dram/counter_set.h"

#include "core/platform/system/log.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

/// The CPU is left out: when it goes offline, the kernel moves the event to another one of the socket.
bool countsTheSame(const DramCounter& one, const DramCounter& other)
{
    return one.name == other.name && one.socket == other.socket;
}

/// Sockets with different numbers of channels share their PMUs, and an absent channel gives EINVAL. That is believed
/// only if the same event opens elsewhere and the socket has other channels.
bool isAbsentChannel(const DramCounter& counter, std::span<const DramCounter> all, std::span<const File> files)
{
    bool opensElsewhere = false;
    bool socketHasOthers = false;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (files[index] && all[index].socket != counter.socket) {
            opensElsewhere = opensElsewhere || all[index].name == counter.name;
        } else if (files[index] && all[index].event->type == counter.event->type) {
            return false;
        } else if (files[index]) {
            socketHasOthers = true;
        }
    }
    return opensElsewhere && socketHasOthers;
}

} // namespace

std::error_code CounterSet::open(std::vector<DramCounter> wanted, const PerfCounterOpener& opener)
{
    std::error_code error;
    std::vector<File> files;
    std::vector<bool> invalid;
    for (auto counter = wanted.begin(); counter != wanted.end(); ++counter) {
        auto file = counter->event ? opener(*counter->event) : File();
        if (!file) {
            error = isDenial(error) ? error : file.error();
            log::debug(fmt::format("cannot open {} on CPU {}: {}", counter->name, counter->event->cpu,
                                   file.error().message()));
        }
        invalid.push_back(file.error() == std::errc::invalid_argument);
        // A socket of several dies has the same counter once for each.
        const auto nth = std::count_if(wanted.begin(), counter,
                                       [&](const DramCounter& earlier) { return countsTheSame(earlier, *counter); });
        const auto old = findWorking(*counter, static_cast<std::size_t>(nth));
        File kept = old ? std::move(files_[*old]) : File();
        if (file && *file) {
            files.push_back(std::move(*file));
            continue;
        }
        if (old) { // With its description, which sysfs may have failed to give this time.
            *counter = counters_[*old];
        }
        files.push_back(std::move(kept));
    }

    // A discovery that found nothing to open is not believed while the old counters count.
    bool anyWorks = false;
    for (std::size_t index = 0; index < files_.size(); ++index) {
        anyWorks = anyWorks || works(index);
    }
    if (std::ranges::any_of(files, &File::operator bool) || !anyWorks) {
        std::vector<bool> absent(wanted.size());
        for (std::size_t index = 0; index < wanted.size(); ++index) {
            absent[index] = invalid[index] && !files[index] && isAbsentChannel(wanted[index], wanted, files);
        }
        counters_.clear();
        files_.clear();
        for (std::size_t index = 0; index < wanted.size(); ++index) {
            if (!absent[index]) {
                counters_.push_back(std::move(wanted[index]));
                files_.push_back(std::move(files[index]));
            }
        }
    }
    intervals_.clear();
    for (const DramCounter& counter : counters_) {
        intervals_.push_back({&counter});
    }
    read();
    return error;
}

std::optional<std::size_t> CounterSet::findWorking(const DramCounter& counter, std::size_t nth) const
{
    for (std::size_t index = 0; index < counters_.size(); ++index) {
        if (countsTheSame(counters_[index], counter) && nth-- == 0) {
            return works(index) ? std::optional(index) : std::nullopt;
        }
    }
    return std::nullopt;
}

bool CounterSet::works(std::size_t index) const
{
    const auto& [counter, before, after] = intervals_[index];
    return files_[index] && after && (!before || before->enabled != after->enabled);
}

void CounterSet::read()
{
    stalled_ = false;
    for (std::size_t index = 0; index < files_.size(); ++index) {
        if (files_[index]) {
            const auto count = readPerfCounter(files_[index]);
            CounterInterval& interval = intervals_[index];
            interval.before = std::exchange(interval.after, count ? std::optional(*count) : std::nullopt);
            stalled_ = stalled_ || !works(index);
        }
    }
}

std::size_t CounterSet::openCount() const
{
    return static_cast<std::size_t>(std::ranges::count_if(files_, &File::operator bool));
}

} // namespace loadline
