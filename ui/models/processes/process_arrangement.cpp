#include "ui/models/processes/process_arrangement.h"

#include <algorithm>
#include <utility>

namespace loadline::ui {
namespace {

ProcessNode* listedParent(ProcessNodes& nodes, const ProcessNode& node, const ProcessListing& listing)
{
    const auto parent = listing.tree ? nodes.find(node.row.parent) : nodes.end();
    return parent != nodes.end() && listing.admits(parent->second) ? &parent->second : nullptr;
}

bool hasWord(const ProcessNode& node, const QString& word)
{
    return node.searchText.contains(word) || (node.exited && word == u"is:exited") ||
           (node.watched() && word == u"is:watched");
}

Arrangement matchesWithAncestors(ProcessNodes& nodes, const ProcessListing& listing)
{
    QStringList words = listing.filter.toCaseFolded().split(u' ', Qt::SkipEmptyParts);
    for (QString& word : words) {
        if (word.startsWith(u"rank=") && word.back().isDigit()) {
            word += u' '; // Or rank 1 would bring 10 to 19 along.
        }
    }
    Arrangement families;
    for (auto& [id, node] : nodes) {
        node.listed = false;
    }
    for (auto& entry : nodes) {
        ProcessNode* node = &entry.second;
        node->matches = std::ranges::all_of(words, [&](const QString& word) { return hasWord(*node, word); });
        if (!node->matches || !listing.admits(*node)) {
            continue;
        }
        while (node != nullptr && !std::exchange(node->listed, true)) {
            ProcessNode* parent = listedParent(nodes, *node, listing);
            families[parent].push_back(node);
            node = parent;
        }
    }
    return families;
}

struct Ranked {
    ProcessNode* node;
    std::optional<double> figure;
};

bool comesFirst(const Ranked& a, const Ranked& b, const ProcessListing& listing)
{
    const bool ascending = listing.sortOrder == Qt::AscendingOrder;
    if (a.figure != b.figure) {
        // Rows with no figure go last either way.
        return a.figure && b.figure ? (*a.figure < *b.figure) == ascending : a.figure.has_value();
    }
    if (isText(listing.sortColumn) && listing.sortColumn != ProcessColumn::Name) {
        const std::string& first = a.node->text(listing.sortColumn);
        const std::string& second = b.node->text(listing.sortColumn);
        if (first != second) {
            return first.empty() || second.empty() ? second.empty() : (first < second) == ascending;
        }
    }
    if (const int order = a.node->sortName.compare(b.node->sortName); order != 0) {
        return (order < 0) == (ascending || listing.sortColumn != ProcessColumn::Name);
    }
    return a.node->row.id < b.node->row.id;
}

/// Copies the branch below `parent` into `sorted`, in order, and returns its largest figure.
std::optional<double> sortBranch(ProcessNode* parent, const Arrangement& families, const ProcessListing& listing,
                                 const SortFigure& figureOf, Arrangement& sorted)
{
    const auto family = families.find(parent);
    if (family == families.end()) {
        return std::nullopt;
    }
    std::vector<Ranked> ranks;
    std::optional<double> largest;
    for (ProcessNode* child : family->second) {
        const auto below = sortBranch(child, families, listing, figureOf, sorted);
        const auto own = figureOf(*child);
        ranks.push_back({child, listing.sortColumn == ProcessColumn::Pid ? own : std::max(own, below)});
        largest = std::max(largest, ranks.back().figure);
    }
    std::ranges::sort(ranks, [&](const Ranked& a, const Ranked& b) { return comesFirst(a, b, listing); });
    std::ranges::transform(ranks, std::back_inserter(sorted[parent]), &Ranked::node);
    return largest;
}

} // namespace

Arrangement arrange(ProcessNodes& nodes, const ProcessListing& listing, const SortFigure& figureOf)
{
    Arrangement sorted{{nullptr, {}}};
    sortBranch(nullptr, matchesWithAncestors(nodes, listing), listing, figureOf, sorted);
    return sorted;
}

} // namespace loadline::ui
