#include "core/collect/limits/cpu_set.h"

#include "core/collect/pmu.h"

#include <algorithm>
#include <bit>

namespace loadline {
namespace {

constexpr std::size_t wordBits = 64;

} // namespace

CpuSet::CpuSet(std::vector<std::uint64_t> words) : words_(std::move(words))
{
    trim();
}

CpuSet CpuSet::parse(std::string_view list)
{
    CpuSet set;
    for (const int number : parseNumberList(list)) {
        const auto cpu = static_cast<std::size_t>(number);
        set.words_.resize(std::max(set.words_.size(), cpu / wordBits + 1));
        set.words_[cpu / wordBits] |= std::uint64_t{1} << (cpu % wordBits);
    }
    return set;
}

int CpuSet::count() const
{
    int cpus = 0;
    for (const std::uint64_t word : words_) {
        cpus += std::popcount(word);
    }
    return cpus;
}

std::string CpuSet::list() const
{
    const std::size_t end = words_.size() * wordBits;
    const auto has = [&](std::size_t cpu) {
        return cpu < end && (words_[cpu / wordBits] >> (cpu % wordBits) & 1) != 0;
    };
    std::string text;
    for (std::size_t cpu = 0; cpu < end; ++cpu) {
        if (!has(cpu)) {
            continue;
        }
        const std::size_t first = cpu;
        while (has(cpu + 1)) {
            ++cpu;
        }
        text.append(text.empty() ? "" : ",").append(std::to_string(first));
        if (cpu > first) {
            text.append("-").append(std::to_string(cpu));
        }
    }
    return text;
}

CpuSet& CpuSet::operator|=(const CpuSet& other)
{
    words_.resize(std::max(words_.size(), other.words_.size()));
    for (std::size_t word = 0; word < other.words_.size(); ++word) {
        words_[word] |= other.words_[word];
    }
    return *this;
}

CpuSet& CpuSet::operator&=(const CpuSet& other)
{
    words_.resize(std::min(words_.size(), other.words_.size()));
    for (std::size_t word = 0; word < words_.size(); ++word) {
        words_[word] &= other.words_[word];
    }
    trim();
    return *this;
}

void CpuSet::trim()
{
    while (!words_.empty() && words_.back() == 0) {
        words_.pop_back();
    }
}

} // namespace loadline
