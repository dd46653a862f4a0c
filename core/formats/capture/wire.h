#pragma once

#include "core/model/time.h"

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

/// The numbers, fields and records that the blocks of a capture are made of (docs/capture-format.md).
namespace loadline::capture {

/// A block's contents break the format. It costs that block.
class Malformed : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A capture goes past one of the reader's limits, and is refused. The message says what it has too much of.
class OverLimit : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

inline constexpr std::size_t largestBlock = std::size_t{64} << 20;
inline constexpr std::size_t maxFramesInBlock = 65'536;
inline constexpr std::size_t maxSamplesInBlock = 2'000'000;
inline constexpr std::size_t maxRecords = 500'000; ///< In one block, and alive at one time.
inline constexpr std::size_t maxSources = 1000;

void require(bool wellFormed);
void requireAtMost(std::size_t count, std::size_t limit, std::string_view what);

constexpr std::uint64_t zigzag(std::int64_t number)
{
    return (static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63);
}

constexpr std::int64_t unzigzag(std::uint64_t code)
{
    return static_cast<std::int64_t>((code >> 1) ^ (0 - (code & 1)));
}

// Differences wrap around, so that any two numbers have one.
constexpr std::int64_t plus(std::int64_t a, std::int64_t b)
{
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

constexpr std::int64_t minus(std::int64_t a, std::int64_t b)
{
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

constexpr std::int64_t toMicroseconds(Nanoseconds time)
{
    return std::chrono::floor<std::chrono::microseconds>(time).count();
}

/// About 35 years, in microseconds: small enough that sums of a few times do not overflow.
inline constexpr std::int64_t longestTime = std::int64_t{1} << 50;
/// For a time or a span, which must lie between 0 and longestTime.
Nanoseconds fromMicroseconds(std::int64_t microseconds);
/// Which must lie between 0 and maxDecimals.
int decodeDecimals(std::int64_t decimals);

void putVarint(std::string& bytes, std::uint64_t number);
/// Both remove what they return from the front of `bytes`.
std::uint64_t takeVarint(std::string_view& bytes);
std::string_view takeBytes(std::string_view& bytes, std::uint64_t count);

class RecordWriter {
public:
    /// These two leave out a zero and an empty text, which is what a missing field means.
    RecordWriter& number(int tag, std::int64_t number);
    RecordWriter& text(int tag, std::string_view bytes);
    RecordWriter& record(int tag, const RecordWriter& inner);

    const std::string& bytes() const { return bytes_; }

private:
    std::string bytes_;
};

struct Field {
    std::uint64_t tag = 0;
    std::int64_t number = 0;
    std::string_view bytes;
};

Field takeField(std::string_view& bytes);

/// The fields of a record that do not repeat. It points into the bytes that it was given.
class Record {
public:
    explicit Record(std::string_view bytes);

    std::int64_t number(int tag) const { return fields_.at(tag).number; }
    std::string_view bytes(int tag) const { return fields_.at(tag).bytes; }
    std::string text(int tag) const { return std::string(bytes(tag)); }

private:
    std::array<Field, 18> fields_; ///< By tag. Later ones are a newer version's.
};

/// Calls `visit` with the bytes of each field of `record` that has this tag.
template <typename Visit>
void forEachField(std::string_view record, std::uint64_t tag, Visit visit)
{
    while (!record.empty()) {
        if (const Field field = takeField(record); field.tag == tag) {
            visit(field.bytes);
        }
    }
}

} // namespace loadline::capture
