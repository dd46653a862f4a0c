#pragma once

#include "core/formats/prometheus/names.h"

namespace loadline::prometheus {

inline constexpr const char* pageContentType = "text/plain; version=0.0.4; charset=utf-8";

/// Gathers series in any order, and writes them in Prometheus's text format, sorted and grouped by name.
class Page {
public:
    /// A name that ends in "_total" is a counter, any other a gauge. A repeat of a name and labels is left out.
    /// `name` and `help` must outlive the page.
    void add(std::string_view name, std::string_view help, const Labels& labels, double value);
    std::string text() const;

private:
    struct Group {
        std::string_view help;
        std::map<std::string, double> values; ///< By their labels, as written.
    };

    std::map<std::string_view, Group> groups_;
};

} // namespace loadline::prometheus
