// Prints the nanoseconds of processor time for one loadline::operation(), one bare atomic add and one checkpoint.
#include "core/sdk/loadline_probe.h"

#include <algorithm>
#include <array>
#include <ctime>

namespace {

std::atomic<std::uint64_t> bare;

template <class Work>
double medianNanoseconds(int calls, Work work)
{
    std::array<double, 9> laps{};
    for (double& lap : laps) {
        const std::clock_t start = std::clock();
        for (int call = 0; call < calls; ++call) {
            work();
        }
        lap = static_cast<double>(std::clock() - start) * 1e9 / CLOCKS_PER_SEC / calls;
    }
    std::ranges::sort(laps);
    return laps[laps.size() / 2];
}

} // namespace

int main()
{
    constexpr int calls = 20'000'000;
    const double probe = medianNanoseconds(calls, [] { loadline::operation(); });
    const double atomic = medianNanoseconds(calls, [] { bare.fetch_add(1, std::memory_order_relaxed); });
    const double checkpoint = medianNanoseconds(1000, [] { loadline::checkpoint("lap"); });
    std::printf("%f %f %f\n", probe, atomic, checkpoint);
    return loadline::stats().operations == bare ? 0 : 1;
}
