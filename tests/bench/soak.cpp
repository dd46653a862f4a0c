// Usage: loadline-bench-soak SECONDS-A-TICK
// Prints a line for each of 30 simulated days: bytes of heap, descriptors, exits, and microseconds of CPU a tick.

#include "tests/support/soak.h"

#include <fmt/format.h>

int main(int argc, char** argv)
{
    using namespace loadline;
    if (argc != 2) {
        fmt::print(stderr, "Usage: loadline-bench-soak SECONDS-A-TICK\n");
        return 2;
    }
    for (const test::SoakDay& day : test::soak(30, std::chrono::seconds(std::stoi(argv[1])), {})) {
        fmt::print("{} {} {} {}\n", day.heapBytes, day.descriptors, day.exits, toSeconds(day.cpuOfTick) * 1e6);
    }
    return 0;
}
