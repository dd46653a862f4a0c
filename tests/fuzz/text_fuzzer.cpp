#include "core/formats/combine.h"
#include "core/model/error.h"
#include "tests/fuzz/consume.h"
#include "tests/fuzz/fuzzer.h"

using namespace loadline;

/// The input is Loadline's CSV or an nvidia-smi log.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    try {
        auto inputs = openHosts(test::sourceOf(test::asText(data, size)), "input");
        inputs.push_back(inputs.front()); // So that one host is merged.
        for (const HostRecording& host : combine(std::move(inputs))) {
            History history(host.recording);
            test::consume(*host.open({}), history);
        }
    } catch (const Failure&) {
        return 0; // A refusal is a proper answer.
    }
    return 0;
}
