#include "tests/fuzz/consume.h"
#include "tests/fuzz/fuzzer.h"

using namespace loadline;

/// The input is the CSV of Loadline, nvidia-smi or amd-smi.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    test::consumeText(test::asText(data, size));
    return 0;
}
