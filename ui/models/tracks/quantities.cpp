#include "ui/models/tracks/quantities.h"

#include "ui/theme/theme.h"

#include <map>
#include <vector>

namespace loadline::ui {
namespace {

std::vector<const Metric*> metricsOf(const Track& track, Metric::Scope scope)
{
    std::vector<const Metric*> lines;
    for (const Metric& each : allMetrics()) {
        if (each.track == &track && each.role == Metric::Role::Line && each.scope == scope) {
            lines.push_back(&each);
        }
    }
    return lines;
}

/// The catalogue lists a tree's quantities in the order of a process's.
std::map<const Metric*, Quantity> findQuantities()
{
    std::map<const Metric*, Quantity> found;
    for (const Track& track : allTracks()) {
        const auto own = metricsOf(track, Metric::Scope::Process);
        const auto tree = metricsOf(track, Metric::Scope::Tree);
        for (std::size_t i = 0; own.size() > 1 && i < own.size(); ++i) {
            found[own[i]] = {i, own[i]->label, false};
            if (i < tree.size()) {
                found[tree[i]] = {i, own[i]->label, true};
            }
        }
    }
    return found;
}

} // namespace

std::optional<Quantity> Quantity::of(const Metric& metric)
{
    static const auto all = findQuantities();
    const auto found = all.find(&metric);
    return found == all.end() ? std::nullopt : std::optional(found->second);
}

QColor Quantity::shade(const QColor& color) const
{
    const Theme theme = Theme::current();
    return position == 0   ? color
           : position == 1 ? blend(color, theme.text, 0.15)
           : position == 2 ? blend(color, theme.background, 0.35)
                           : blend(color, theme.text, 0.55);
}

} // namespace loadline::ui
