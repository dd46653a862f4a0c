// Runs as root for a moment. It takes nothing from its caller: it reads no argument, no variable and not its socket,
// and it opens only the counters that it finds in this machine's /sys.

#include "core/collect/dram/imc_counters.h"
#include "core/platform/ipc/counter_socket.h"

#include <cstdio>

int main(int argc, char** /*argv*/)
{
    using namespace loadline;
    const auto socket = standardSocket();
    if (argc != 1 || !socket) {
        std::fputs("loadline-perf-helper: takes no arguments, and answers only on a socket; Loadline starts it for "
                   "the DRAM track's Enable button and for --dram-sudo\n",
                   stderr);
        return argc != 1 ? PerfHelperMisused : PerfHelperNoSocket;
    }
    for (const DramCounter& counter : findImcCounters(FileRoot())) {
        if (counter.event && sendCounter(*socket, {*counter.event, openPerfCounter(*counter.event)})) {
            return PerfHelperCutOff;
        }
    }
    return PerfHelperDone;
}
