#pragma once

#include "core/formats/prometheus/choice.h"

namespace loadline {

class OptionParser;

/// --prometheus and the options that go with it. `choice` must outlive the parser.
void addPrometheusOptions(OptionParser& parser, prometheus::Choice& choice);
/// After parsing: whether there is a server to read. Throws UsageError for its options without one.
bool asksForPrometheus(const prometheus::Choice& choice);

} // namespace loadline
