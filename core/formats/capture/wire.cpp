#include "core/formats/capture/wire.h"

#include "core/model/resolution.h"

namespace loadline::capture {
namespace {

constexpr int bitsPerDigit = 7;
constexpr std::uint8_t moreDigits = 0x80;
constexpr std::uint64_t holdsBytes = 1;

void putBytesField(std::string& record, int tag, std::string_view bytes)
{
    putVarint(record, static_cast<std::uint64_t>(tag) << 1 | holdsBytes);
    putVarint(record, bytes.size());
    record += bytes;
}

} // namespace

void require(bool wellFormed)
{
    if (!wellFormed) {
        throw Malformed("a block breaks the format");
    }
}

void requireAtMost(std::size_t count, std::size_t limit, std::string_view what)
{
    if (count > limit) {
        throw OverLimit("more than " + std::to_string(limit) + " " + std::string(what));
    }
}

Nanoseconds fromMicroseconds(std::int64_t microseconds)
{
    require(0 <= microseconds && microseconds <= longestTime);
    return std::chrono::microseconds(microseconds);
}

int decodeDecimals(std::int64_t decimals)
{
    require(0 <= decimals && decimals <= maxDecimals);
    return static_cast<int>(decimals);
}

void putVarint(std::string& bytes, std::uint64_t number)
{
    for (; number >= moreDigits; number >>= bitsPerDigit) {
        bytes.push_back(static_cast<char>(number | moreDigits));
    }
    bytes.push_back(static_cast<char>(number));
}

std::uint64_t takeVarint(std::string_view& bytes)
{
    std::uint64_t number = 0;
    for (int shift = 0;; shift += bitsPerDigit) {
        require(!bytes.empty() && shift < 64);
        const auto digit = static_cast<std::uint8_t>(bytes.front());
        bytes.remove_prefix(1);
        number |= std::uint64_t{digit & (moreDigits - 1U)} << shift;
        if (digit < moreDigits) {
            return number;
        }
    }
}

std::string_view takeBytes(std::string_view& bytes, std::uint64_t count)
{
    require(count <= bytes.size());
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
}

RecordWriter& RecordWriter::number(int tag, std::int64_t number)
{
    if (number != 0) {
        putVarint(bytes_, static_cast<std::uint64_t>(tag) << 1);
        putVarint(bytes_, zigzag(number));
    }
    return *this;
}

RecordWriter& RecordWriter::text(int tag, std::string_view bytes)
{
    if (!bytes.empty()) {
        putBytesField(bytes_, tag, bytes);
    }
    return *this;
}

RecordWriter& RecordWriter::record(int tag, const RecordWriter& inner)
{
    putBytesField(bytes_, tag, inner.bytes_);
    return *this;
}

Field takeField(std::string_view& bytes)
{
    const std::uint64_t key = takeVarint(bytes);
    const std::uint64_t number = takeVarint(bytes);
    if ((key & holdsBytes) != 0) {
        return {key >> 1, 0, takeBytes(bytes, number)};
    }
    return {key >> 1, unzigzag(number), {}};
}

Record::Record(std::string_view bytes)
{
    while (!bytes.empty()) {
        if (const Field field = takeField(bytes); field.tag < fields_.size()) {
            fields_[field.tag] = field;
        }
    }
}

} // namespace loadline::capture
