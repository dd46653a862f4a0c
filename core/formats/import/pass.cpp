#include "core/formats/import/pass.h"

#include "core/formats/import/text/numbers.h"

#include <fmt/format.h>

namespace loadline::importing {
namespace {

/// The frames of each host take a pass over the file.
constexpr std::size_t maxHosts = 1024;

} // namespace

Pass::Pass(ByteSource& bytes, std::uint64_t size, const Table& table, Notes& notes, std::optional<std::string> only)
    : rows_(bytes, size, table, notes),
      table_(table),
      notes_(notes),
      only_(std::move(only)),
      upcoming_(layouts_.end()),
      end_(layouts_.end())
{
    if (table.format != Format::Wide) {
        unused_ = makeLayout({});
        hostColumn_ = table.hostColumn();
    }
    for (const auto& [host, columns] : table.hostColumns) {
        if (!only_ || host == *only_) {
            layoutOf(host);
        }
    }
}

std::unique_ptr<Layout> Pass::makeLayout(const std::string& host) const
{
    return table_.format == Format::Long   ? makeLongLayout(table_, notes_)
           : table_.format == Format::Wide ? makeWideLayout(table_, host, notes_)
                                           : makeSmiLayout(table_, notes_);
}

Pass::Layouts::iterator Pass::layoutOf(const std::string& host)
{
    if (const auto known = layouts_.find(host); known != layouts_.end()) {
        return known;
    }
    // Either would split one host's readings between two.
    for (const auto& [other, layout] : layouts_) {
        if (host.empty() || other.empty()) {
            throw BadRow("some readings name the host " + shown(host + other) +
                         " and some name none. Give each its host");
        }
        if (folded(host) == folded(other)) {
            throw BadRow(fmt::format("the host is spelt both {} and {}. Use one of them", shown(other), shown(host)));
        }
    }
    if (layouts_.size() == maxHosts) {
        throw BadRow("the file has more than the limit of 1,024 hosts");
    }
    return layouts_.emplace(host, unused_ ? std::move(unused_) : makeLayout(host)).first;
}

std::optional<Record> Pass::next()
{
    while (upcoming_ != end_ || nextRow()) {
        current_ = upcoming_++;
        if (auto record = row_->terminated || rows_.count() == 1 ? read() : readLastRow()) {
            return record;
        }
    }
    return std::nullopt;
}

/// Moves on to a row that is wanted, and finds its hosts.
bool Pass::nextRow()
{
    while ((row_ = rows_.next()) != nullptr) {
        if (row_->legacyEncoding) {
            notes_.add("encoding", "the text is not UTF-8, and is read as Windows-1252");
        }
        if (table_.format == Format::Wide) {
            upcoming_ = layouts_.begin();
            return true;
        }
        if (const std::string host = readText(bare(cellAt(*row_, hostColumn_))); !only_ || host == *only_) {
            upcoming_ = layoutOf(host);
            end_ = std::next(upcoming_);
            return true;
        }
    }
    return false;
}

std::optional<Record> Pass::read()
{
    Record record = current_->second->read(*row_);
    first_ = first_ != nullptr ? first_ : current_->second.get();
    return record;
}

std::optional<Record> Pass::readLastRow()
{
    try {
        return read();
    } catch (const BadRow& problem) {
        notes_.add("end", fmt::format("skipped the last row, which seems cut short: {}", problem.what()));
        return std::nullopt;
    }
}

/// Hosts that were exported together have one start, though times that have lost digits give each another.
WallTime Pass::startOf(const std::string& host) const
{
    const Layout& layout = *layouts_.at(host);
    const Nanoseconds doubt = std::max(layout.startDoubt(), first_->startDoubt());
    return std::chrono::abs(layout.start() - first_->start()) < doubt ? first_->start() : layout.start();
}

} // namespace loadline::importing
