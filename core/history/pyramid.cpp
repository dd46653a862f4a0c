#include "core/history/pyramid.h"

#include <algorithm>
#include <ranges>

namespace loadline {

struct Pyramid::Node {
    TablePtr table;
    TimeRange times;
    int level = 0;
    std::size_t ownBytes = 0;
    std::vector<std::shared_ptr<const Node>> children; ///< All of them, or none once they are cut off.
};

namespace {

using Node = Pyramid::Node;
using NodePtr = std::shared_ptr<const Node>;

constexpr std::size_t framesPerLeaf = 32;
constexpr std::size_t childrenPerNode = 4;
constexpr Nanoseconds instant{1};

bool overlap(TimeRange a, TimeRange b)
{
    return a.from <= b.to && b.from <= a.to;
}

std::size_t bytesOfTree(const Node& node)
{
    std::size_t total = node.ownBytes;
    for (const NodePtr& child : node.children) {
        total += bytesOfTree(*child);
    }
    return total;
}

bool searchRun(const Table& table, const Table::Run& run, TimeRange ends, const Pyramid::Visit& visit)
{
    Nanoseconds earliest = table.times().from;
    for (std::uint32_t index = run.begin; index < run.end && earliest <= ends.to; ++index) {
        const Piece piece = table.piece(index);
        const TimeRange range = piece.summary.range;
        const bool single = table.grain() == Nanoseconds{0} || (piece.summary.count == 1 && !piece.summary.hasGap);
        const TimeRange own{single ? range.to : std::max(earliest, range.from), range.to};
        if (overlap(own, ends) && !visit({piece, own, table.grain()})) {
            return false;
        }
        earliest = range.to + instant;
    }
    return true;
}

bool searchTree(const Node& node, const Pyramid::Search& search, const Pyramid::Visit& visit)
{
    const Table::Run* run = overlap(node.times, search.ends) ? node.table->find(search.series) : nullptr;
    if (run == nullptr) {
        return true;
    }
    const bool willDo = node.table->grain() <= search.grain && search.ends.contains(node.times.from) &&
                        search.ends.contains(node.times.to);
    if (willDo || node.children.empty()) {
        return searchRun(*node.table, *run, search.ends, visit);
    }
    return std::ranges::all_of(node.children, [&](const NodePtr& child) { return searchTree(*child, search, visit); });
}

void findCoarse(const Node& node, TimeRange range, Nanoseconds grain, std::optional<Pyramid::CoarsePart>& part)
{
    if (!overlap(node.times, range) || node.table->grain() <= grain) {
        return;
    }
    for (const NodePtr& child : node.children) {
        findCoarse(*child, range, grain, part);
    }
    if (node.children.empty()) {
        const Nanoseconds margin = 2 * node.table->longest();
        const Nanoseconds from = std::max(std::max(range.from, node.times.from) - margin, node.times.from);
        const Nanoseconds to = std::min(std::min(range.to, node.times.to) + margin, node.times.to);
        part = {{part ? part->times.from : from, to}, std::max(node.table->grain(), part ? part->grain : grain)};
    }
}

/// Calls `visit` for each node that has children but no grandchildren.
template <typename Visit>
void forEachTwig(const Node& node, const Visit& visit)
{
    bool twig = !node.children.empty();
    for (const NodePtr& child : node.children) {
        if (!child->children.empty()) {
            twig = false;
            forEachTwig(*child, visit);
        }
    }
    if (twig) {
        visit(node);
    }
}

/// Replaces the nodes on the way to `twig` by copies, the last of them without children.
void cutOff(std::vector<NodePtr>& nodes, const Node& twig)
{
    NodePtr& holder =
        *std::ranges::find_if(nodes, [&](const NodePtr& node) { return node->times.contains(twig.times.to); });
    auto copy = std::make_shared<Node>(*holder);
    if (holder.get() == &twig) {
        copy->children.clear();
    } else {
        cutOff(copy->children, twig);
    }
    holder = std::move(copy);
}

} // namespace

void Pyramid::append(const FramePtr& frame, const SeriesFilter& keep)
{
    open_.push_back(frame);
    if (open_.size() == framesPerLeaf) {
        sealOpenFrames(keep);
    }
}

void Pyramid::append(const Digest& digest, const SeriesFilter& keep)
{
    if (!open_.empty()) {
        sealOpenFrames(keep);
    }
    plant(tableOf(digest), keep);
}

void Pyramid::dropBefore(Nanoseconds time)
{
    while (!roots_.empty() && roots_.front()->times.to < time) {
        bytes_ -= bytesOfTree(*roots_.front());
        roots_.erase(roots_.begin());
    }
}

void Pyramid::sealOpenFrames(const SeriesFilter& keep)
{
    plant(tableOf(open_), keep);
    open_.clear();
}

void Pyramid::plant(TablePtr leaf, const SeriesFilter& keep)
{
    addRoot(std::move(leaf), 0);
    while (roots_.size() >= childrenPerNode && roots_[roots_.size() - childrenPerNode]->level == roots_.back()->level) {
        std::vector<TablePtr> tables;
        for (const NodePtr& root : std::span(roots_).last(childrenPerNode)) {
            tables.push_back(root->table);
        }
        addRoot(mergeTables(tables, keep), childrenPerNode);
    }
    while (bytes_ > memory_ && cutLeastUseful()) {
    }
}

/// The new root adopts the last `children` roots.
void Pyramid::addRoot(TablePtr table, std::size_t children)
{
    auto node = std::make_shared<Node>();
    node->times = table->times();
    node->level = children > 0 ? roots_.back()->level + 1 : 0;
    node->ownBytes = sizeof(Node) + table->bytes();
    node->table = std::move(table);
    node->children.assign(roots_.end() - static_cast<std::ptrdiff_t>(children), roots_.end());
    roots_.resize(roots_.size() - children);
    bytes_ += node->ownBytes;
    roots_.push_back(std::move(node));
}

/// Cuts where a chart would show it least: one that reaches back from now or, with an even focus, one of the whole.
bool Pyramid::cutLeastUseful()
{
    const Node* least = nullptr;
    double minShare = 0;
    const auto consider = [&](const Node& twig) {
        const Nanoseconds from = focus_ == Focus::Recent ? twig.times.from : roots_.front()->times.from;
        const double share = toSeconds(twig.times.length()) / toSeconds(roots_.back()->times.to - from + instant);
        if (least == nullptr || share < minShare) {
            least = &twig;
            minShare = share;
        }
    };
    for (const NodePtr& root : roots_) {
        forEachTwig(*root, consider);
    }
    if (least == nullptr) {
        return false;
    }
    bytes_ -= bytesOfTree(*least) - least->ownBytes;
    cutOff(roots_, *least);
    return true;
}

bool Pyramid::search(const Search& search, const Visit& visit) const
{
    const auto searchFrame = [&](const FramePtr& frame) {
        const Sample* sample = search.ends.contains(frame->time) ? frame->sampleOf(search.series) : nullptr;
        if (sample == nullptr) {
            return true;
        }
        const Summary summary = Summary::of(frame->time, sample->span, sample->reading);
        return visit({{summary, summary.hasGap ? &sample->reading : nullptr}, {frame->time, frame->time}, {}});
    };
    return std::ranges::all_of(roots_, [&](const NodePtr& root) { return searchTree(*root, search, visit); }) &&
           std::ranges::all_of(open_, searchFrame);
}

std::optional<Point> Pyramid::last(SeriesId series) const
{
    for (const FramePtr& frame : std::views::reverse(open_)) {
        if (const Sample* sample = frame->sampleOf(series)) {
            return Point{frame->time, sample->span, sample->reading};
        }
    }
    for (const NodePtr& root : std::views::reverse(roots_)) {
        if (const Table::Run* run = root->table->find(series)) {
            return root->table->last(*run);
        }
    }
    return std::nullopt;
}

void Pyramid::forEachMaximum(const std::function<void(SeriesId, double)>& visit) const
{
    for (const NodePtr& root : roots_) {
        for (const Table::Run& run : root->table->runs()) {
            std::optional<double> maximum;
            for (std::uint32_t index = run.begin; index < run.end; ++index) {
                if (const Summary summary = root->table->piece(index).summary; summary.count > 0) {
                    maximum = std::max(maximum.value_or(summary.maximum), summary.maximum);
                }
            }
            if (maximum) {
                visit(run.series, *maximum);
            }
        }
    }
    for (const FramePtr& frame : open_) {
        for (const Sample& sample : frame->samples) {
            if (const auto value = sample.reading.value()) {
                visit(sample.series, *value);
            }
        }
    }
}

std::optional<Pyramid::CoarsePart> Pyramid::coarsePart(TimeRange range, Nanoseconds grain) const
{
    std::optional<CoarsePart> part;
    for (const NodePtr& root : roots_) {
        findCoarse(*root, range, grain, part);
    }
    return part;
}

} // namespace loadline
