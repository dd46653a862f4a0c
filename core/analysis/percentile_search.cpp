#include "core/analysis/percentile_search.h"

#include <algorithm>
#include <utility>

namespace loadline {

void PercentileSearch::add(std::int64_t value, double weight, std::size_t bins)
{
    total_ += weight;
    if (value < lowest_) {
        below_ += weight;
        return;
    }
    if (value > highest_) {
        return;
    }
    if (!bins_.empty() && bins_.back().key == value >> shift_) {
        bins_.back().weight += weight;
        return;
    }
    if (bins_.size() >= bins) {
        std::ranges::sort(bins_, {}, &Bin::key);
        for (mergeEqualBins(); bins_.size() > bins / 2; mergeEqualBins()) {
            ++shift_;
            for (Bin& bin : bins_) {
                bin.key >>= 1;
            }
        }
        if (bins_.capacity() > 2 * bins) {
            bins_.shrink_to_fit();
        }
    }
    bins_.push_back({value >> shift_, weight});
}

void PercentileSearch::mergeEqualBins()
{
    std::size_t kept = 0;
    for (const Bin bin : bins_) {
        if (kept > 0 && bins_[kept - 1].key == bin.key) {
            bins_[kept - 1].weight += bin.weight;
        } else {
            bins_[kept++] = bin;
        }
    }
    bins_.resize(kept);
}

void PercentileSearch::endPass()
{
    std::vector<Bin> bins = std::exchange(bins_, {});
    const int shift = std::exchange(shift_, 0);
    const double total = std::exchange(total_, 0);
    double reached = std::exchange(below_, 0);
    if (bins.empty()) {
        done_ = true;
        return;
    }
    std::ranges::sort(bins, {}, &Bin::key);
    std::int64_t key = 0;
    for (const Bin& bin : bins) {
        key = bin.key;
        reached += bin.weight;
        if (reached * 100 >= total * percent_) {
            break;
        }
    }
    if (shift == 0) {
        result_ = key;
        done_ = true;
    } else {
        lowest_ = key << shift;
        highest_ = lowest_ + ((std::int64_t{1} << shift) - 1);
    }
}

} // namespace loadline
