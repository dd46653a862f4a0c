#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace loadline {

/// Any number of logical CPUs.
class CpuSet {
public:
    CpuSet() = default;
    /// CPU n is bit n % 64 of word n / 64.
    explicit CpuSet(std::vector<std::uint64_t> words);
    /// From "0-3,8". Empty for anything else.
    static CpuSet parse(std::string_view list);

    bool empty() const { return words_.empty(); }
    int count() const;
    std::string list() const;

    CpuSet& operator|=(const CpuSet& other);
    CpuSet& operator&=(const CpuSet& other);
    bool operator==(const CpuSet&) const = default;

private:
    void trim();

    std::vector<std::uint64_t> words_; ///< The last is never 0.
};

} // namespace loadline
