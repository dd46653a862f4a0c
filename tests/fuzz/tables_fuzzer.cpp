#include "tests/fuzz/consume.h"
#include "tests/fuzz/fuzzer.h"

using namespace loadline;

/// The input is nvidia-smi's tables. The line before it keeps a changed input with that parser.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    test::consumeText(std::string("| NVIDIA-SMI 550.54 |\n").append(test::asText(data, size)));
    return 0;
}
