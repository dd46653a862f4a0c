#pragma once

#include <functional>
#include <string>

namespace loadline {

/// `pattern` with %h as the host, %p as this process's id, %r as its rank in a parallel job and %% as a percent sign.
/// Any other percent sign stays. `host` is called only for a %h. Throws UsageError if there is no rank for a %r.
std::string expandOutputName(std::string_view pattern, const std::function<std::string()>& host);

/// True if it has a %h. Throws as expandOutputName() does.
bool namesHost(std::string_view pattern);

} // namespace loadline
