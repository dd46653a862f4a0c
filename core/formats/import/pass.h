#pragma once

#include "core/formats/import/data_rows.h"

namespace loadline::importing {

/// One reading of a table's records. A row of the wide CSV gives one for each of its hosts.
class Pass final : public RecordSource {
public:
    /// With `only`, other hosts are passed over. The other arguments must outlive it. Throws BadRow.
    Pass(ByteSource& bytes, std::uint64_t size, const Table& table, Notes& notes,
         std::optional<std::string> only = std::nullopt);

    std::optional<Record> next() override;
    const std::string& host() const override { return current_->first; }
    WallTime startOf(const std::string& host) const override;
    double progress() const override { return rows_.progress(); }

private:
    using Layouts = std::map<std::string, std::unique_ptr<Layout>>;

    Layouts::iterator layoutOf(const std::string& host);
    std::unique_ptr<Layout> makeLayout(const std::string& host) const;
    bool nextRow();
    std::optional<Record> read();
    std::optional<Record> readLastRow();

    DataRows rows_;
    const Table& table_;
    Notes& notes_;
    std::optional<std::string> only_;
    std::optional<std::size_t> hostColumn_;
    Layouts layouts_;
    std::unique_ptr<Layout> unused_; ///< Made to check the header, before any row has named a host.
    const Layout* first_ = nullptr;  ///< Of the first record.
    const Row* row_ = nullptr;
    Layouts::iterator current_;
    Layouts::iterator upcoming_; ///< From here to `end_`, the hosts that the row is still to be read for.
    Layouts::iterator end_;
};

} // namespace loadline::importing
