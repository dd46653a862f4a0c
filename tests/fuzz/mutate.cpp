#include "tests/fuzz/mutate.h"

#include "core/formats/capture/wire.h"
#include "tests/fuzz/fuzzer.h"

#include <vector>

namespace loadline::test {

using namespace capture;

std::string mutated(std::string bytes)
{
    const std::size_t size = bytes.size();
    bytes.resize(size + 64);
    bytes.resize(LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size()));
    return bytes;
}

std::string mutatedRecord(std::string_view record, unsigned dice)
{
    std::vector<Field> fields;
    try {
        for (std::string_view rest = record; !rest.empty();) {
            fields.push_back(takeField(rest));
        }
    } catch (const Malformed&) {
        fields.clear();
    }
    if (fields.empty() || dice % 8 == 0) {
        return mutated(std::string(record));
    }
    Field& chosen = fields[dice / 8 % fields.size()];
    std::string inner;
    if (chosen.bytes.empty()) {
        LLVMFuzzerMutate(reinterpret_cast<std::uint8_t*>(&chosen.number), sizeof chosen.number, sizeof chosen.number);
    } else {
        inner = mutatedRecord(chosen.bytes, dice / 128);
        chosen.bytes = inner;
    }
    RecordWriter rewritten;
    for (const Field& field : fields) {
        const int tag = static_cast<int>(field.tag % 128);
        rewritten.number(tag, field.number).text(tag, field.bytes);
    }
    return rewritten.bytes();
}

} // namespace loadline::test
