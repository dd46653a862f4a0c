#pragma once

#include "core/formats/import/layout.h"

#include <span>

namespace loadline::importing {

/// A field of a GPU vendor's tool that has a metric.
struct SmiField {
    std::string_view name;
    MetricId metric;
    std::string_view part;
    std::string_view unit; ///< The one that the tool's numbers are in.
};

/// One output of such a tool.
struct SmiOutput {
    std::string_view program;
    std::span<const SmiField> fields; ///< Of two for one series, the better comes first.
    bool wholeNumbers = false;        ///< Only watts have decimals.

    /// By its name in lower case; null for any other field.
    const SmiField* find(std::string_view name) const;
};

/// `nvidia-smi --query-gpu` and `--query-compute-apps`. The plain tables have some of the same figures.
const SmiOutput& smiQuery();
const SmiOutput& smiDmon();
const SmiOutput& smiPmon();
/// `amd-smi metric` or `amd-smi monitor`, whichever has the columns `names`; null for another header.
const SmiOutput* findAmdOutput(const std::vector<std::string>& names);

/// In smiQuery().
const SmiField* findSmiField(std::string_view name);

/// Reads the cells of one field.
struct SmiColumn {
    SmiColumn(const SmiOutput& of, const SmiField& what, std::size_t at = 0);

    /// For a log that has its sizes rounded to GiB.
    void useGibForMib();
    /// Throws BadRow, quoting `cell`, unless `unit` is empty or the field's.
    void requireUnit(std::string_view unit, std::string_view cell) const;
    /// Throws BadRow.
    Reading read(std::string_view cell, std::optional<char> decimalMark) const;
    /// The same where `cell` says why there is no value.
    Reading readGap(std::string_view cell) const;
    /// Gives `record` an entry of the device, or of its `process`.
    void add(Record& record, Reading reading, const std::string& device, TaskId process = {},
             std::string_view processName = {}) const;

    const SmiOutput* output;
    SmiField field;
    const Metric* metric;
    std::size_t index;

private:
    double scale_;
    double largest_;
    Qualifier qualifier_ = Qualifier::None;
    // A column that has a gap mostly has the same one in every row.
    mutable std::string lastGapCell_;
    mutable std::optional<Reading> lastGap_;
};

/// Hands out the columns of a header, so that it can name those that nothing reads.
class SmiHeader {
public:
    /// `names` as columnName() gives them.
    explicit SmiHeader(std::vector<std::string> names) : unused_(std::move(names)) {}
    /// Claims the column of hosts, which Pass reads.
    explicit SmiHeader(const Table& table);

    /// The column with the first of `names` that the header has.
    std::optional<std::size_t> claim(std::initializer_list<std::string_view> names);
    /// The best column for each series, either of processes or of devices.
    std::vector<SmiColumn> claimValues(const SmiOutput& output, bool ofProcesses);
    void noteUnused(Notes& notes) const;

private:
    std::vector<std::string> unused_; ///< Empty where claimed.
};

/// Of a path, which some programs follow with their options.
std::string_view smiProgramName(std::string_view path);

} // namespace loadline::importing
