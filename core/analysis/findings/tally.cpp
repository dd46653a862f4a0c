#include "core/analysis/findings/tally.h"

#include <algorithm>

namespace loadline {
namespace {

constexpr std::size_t maxFigures = 256;
constexpr std::size_t maxSeriesShown = 8;

auto isFigureOf(const Quantity& quantity, std::string_view owner)
{
    return [label = quantity.label, owner](const Figure& figure) {
        return figure.owner == owner && figure.quantity.label == label;
    };
}

} // namespace

Evidence Figure::evidence() const
{
    return {std::string(quantity.label) + owner, mean, quantity.unit, series};
}

void Tally::beginSlice(Nanoseconds length)
{
    sliceSeconds_ = toSeconds(length);
    seconds_ += sliceSeconds_;
}

void Tally::add(const Quantity& quantity, std::optional<double> value, const RecentList& shown,
                const std::string& owner)
{
    if (!value) {
        return;
    }
    Figure figure{quantity, owner, sliceSeconds_, *value, *value, *value, {}};
    for (const RecentSeries* series : shown) {
        if (series != nullptr && figure.series.size() < maxSeriesShown) {
            figure.series.push_back(series->info->id);
        }
    }
    add(figure);
}

void Tally::add(const Figure& figure)
{
    const auto known = std::ranges::find_if(figures_, isFigureOf(figure.quantity, figure.owner));
    if (known == figures_.end()) {
        if (figures_.size() == maxFigures) {
            // The oldest of the briefest tasks; a figure with no owner is one of a few.
            figures_.erase(std::ranges::min_element(
                figures_, {}, [](const Figure& each) { return std::pair(each.owner.empty(), each.seconds); }));
        }
        figures_.push_back(figure);
        return;
    }
    known->seconds += figure.seconds;
    known->mean += (figure.mean - known->mean) * figure.seconds / known->seconds;
    known->minimum = std::min(known->minimum, figure.minimum);
    known->maximum = std::max(known->maximum, figure.maximum);
    for (const SeriesId id : figure.series) {
        if (known->series.size() < maxSeriesShown && std::ranges::count(known->series, id) == 0) {
            known->series.push_back(id);
        }
    }
}

void Tally::merge(const Tally& other)
{
    seconds_ += other.seconds_;
    for (const Figure& figure : other.figures_) {
        add(figure);
    }
}

const Figure* Tally::find(const Quantity& quantity, std::string_view owner) const
{
    const auto found = std::ranges::find_if(figures_, isFigureOf(quantity, owner));
    return found == figures_.end() ? nullptr : &*found;
}

std::optional<double> Tally::mean(const Quantity& quantity, std::string_view owner) const
{
    const Figure* figure = find(quantity, owner);
    return figure != nullptr ? std::optional(figure->mean) : std::nullopt;
}

bool Tally::mostly(const Quantity& quantity) const
{
    return std::ranges::any_of(figures_, [&](const Figure& figure) {
        return figure.quantity.label == quantity.label && 2 * figure.seconds >= seconds_;
    });
}

std::vector<const Figure*> Tally::usual(const Quantity& quantity) const
{
    std::vector<const Figure*> list;
    double longest = 0;
    for (const Figure& figure : figures_) {
        if (figure.quantity.label == quantity.label) {
            list.push_back(&figure);
            longest = std::max(longest, figure.seconds);
        }
    }
    std::erase_if(list, [longest](const Figure* figure) { return 2 * figure->seconds < longest; });
    return list;
}

void Tally::cite(Finding& finding, const Quantity& quantity, std::string_view owner) const
{
    if (const Figure* figure = find(quantity, owner)) {
        finding.evidence.push_back(figure->evidence());
    }
}

std::vector<std::string> ownersOf(const std::vector<const Figure*>& figures)
{
    std::vector<std::string> owners(figures.size());
    std::ranges::transform(figures, owners.begin(), &Figure::owner);
    return owners;
}

double meanOf(const std::vector<const Figure*>& figures)
{
    double sum = 0;
    for (const Figure* figure : figures) {
        sum += figure->mean;
    }
    return sum / static_cast<double>(figures.size());
}

} // namespace loadline
