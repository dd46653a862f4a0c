// SPDX-License-Identifier: MIT
// Renders the Mandelbrot set on two threads at three depths, a second each. An operation is one row of pixels.
#include "core/sdk/loadline_probe.h"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <string>
#include <thread>

namespace {

constexpr int side = 256;

int pixelsInside(int row, int depth)
{
    int inside = 0;
    for (int column = 0; column < side; ++column) {
        double x = 0;
        double y = 0;
        int step = 0;
        for (; step < depth && x * x + y * y <= 4; ++step) {
            const double next = x * x - y * y + 4.0 * column / side - 2;
            y = 2 * x * y + 4.0 * row / side - 2;
            x = next;
        }
        inside += step == depth ? 1 : 0;
    }
    return inside;
}

/// Returns the area of the set.
double renderFrame(int depth)
{
    std::atomic<int> nextRow = 0;
    std::atomic<int> inside = 0;
    const auto work = [&] {
        for (int row = nextRow++; row < side; row = nextRow++) {
            inside += pixelsInside(row, depth);
            loadline::operation();
            loadline::pending(side - 1 - row);
        }
    };
    std::thread second(work);
    work();
    second.join();
    loadline::pending(0);
    loadline::sync(); // Where a GPU renderer would have waited for its frame.
    return 16.0 * inside / (side * side);
}

} // namespace

int main()
{
    long long frames = 0;
    for (const int depth : {100, 400, 1600}) {
        std::puts(loadline::checkpoint("depth " + std::to_string(depth)).line().c_str());
        std::fflush(stdout);
        const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(1);
        do {
            loadline::value("area", renderFrame(depth));
            ++frames;
        } while (std::chrono::steady_clock::now() < end);
    }
    std::puts(loadline::checkpoint("done").line().c_str());
    std::printf("Total: %lld operations, %lld syncs\n", frames * side, frames);
}
