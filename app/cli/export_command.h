#pragma once

#include "app/cli/input_options.h"
#include "app/cli/output_options.h"

namespace loadline {

class OutputFile;

/// `loadline-cli export`. It must outlive the parser.
class ExportCommand {
public:
    void addTo(OptionParser& parser);
    /// Throws UsageError or Failure, and then leaves the output as it was.
    void run() const;

private:
    struct Target;

    ExportOptions checkedOptions() const;
    /// Opens a file to write, unless it is an input.
    std::unique_ptr<OutputFile> create(const std::string& path) const;
    /// Opens the inputs and the outputs.
    std::vector<Target> prepare(ExportFormat format, const std::stop_token& stop) const;
    void tellOfNoReadings() const;

    InputOptions input_;
    OutputOptions output_;
    ExportOptions options_;
    std::vector<std::string> metrics_;
};

} // namespace loadline
