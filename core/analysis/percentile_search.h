#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

namespace loadline {

/// Finds a weighted percentile exactly, in bounded memory, by going over the same values more than once if it must.
/// Each pass fills a histogram whose bins widen as it overflows; the next looks only inside the bin that has the
/// answer.
class PercentileSearch {
public:
    explicit PercentileSearch(int percent) : percent_(percent) {}

    /// `weight` is above zero. It keeps `bins` bins at most, which must be 8 or more.
    void add(std::int64_t value, double weight, std::size_t bins);
    void endPass();

    /// False while it needs another pass.
    bool done() const { return done_; }
    /// The least value that, with all below it, has the percentage of the weight. None if there were no values.
    std::optional<std::int64_t> result() const { return result_; }

private:
    struct Bin {
        std::int64_t key = 0; ///< The value without its last `shift_` bits.
        double weight = 0;
    };

    void mergeEqualBins();

    int percent_;
    int shift_ = 0;
    std::int64_t lowest_ = std::numeric_limits<std::int64_t>::min();
    std::int64_t highest_ = std::numeric_limits<std::int64_t>::max();
    double total_ = 0;
    double below_ = 0;
    std::vector<Bin> bins_;
    std::optional<std::int64_t> result_;
    bool done_ = false;
};

} // namespace loadline
