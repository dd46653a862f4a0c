#pragma once

#include <string>
#include <vector>

namespace loadline {

class OptionParser;

/// `loadline-cli compare`. It must outlive the parser.
class CompareCommand {
public:
    void addTo(OptionParser& parser);
    /// Throws UsageError or Failure.
    void run() const;

private:
    std::vector<std::string> paths_;
    bool json_ = false;
};

} // namespace loadline
