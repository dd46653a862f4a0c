#pragma once

#include "app/common/options.h"

namespace loadline {

/// `loadline-cli serve`.
class ServeCommand {
public:
    void addTo(OptionParser& parser);
    /// Returns on SIGINT, SIGTERM or SIGHUP. Throws UsageError or Failure.
    void run(Options options) const;

private:
    void parseListen(const std::string& text);
    std::string address(std::uint16_t port) const;

    std::string host_ = "127.0.0.1";
    std::uint16_t port_ = 9742;
    std::size_t threads_ = 0;
};

} // namespace loadline
