#include "core/formats/prometheus/host_reader.h"
#include "core/model/text.h"
#include "tests/fuzz/consume.h"
#include "tests/fuzz/fuzzer.h"

#include <algorithm>

using namespace loadline;
using namespace loadline::prometheus;

/// Each line of the input is the server's answer to one query, and the last goes for all that follow.
int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size)
{
    const auto answers = split(test::asText(data, size), '\n');
    std::size_t asked = 0;
    const Fetch fetch = [&](const RangeQuery&) {
        return HttpReply{200, answers.empty() ? "" : std::string(answers[std::min(asked++, answers.size() - 1)])};
    };
    const Windows windows{Instant(), std::chrono::seconds(1), 99};
    try {
        const auto source = makeHostReader(fetch, findTargets(fetch, windows).front(), windows);
        History history(source->recording());
        test::consume(*source, history);
    } catch (const Failure&) {
        return 0; // A refusal is a proper answer.
    }
    return 0;
}
