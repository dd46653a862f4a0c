#pragma once

#include "core/model/byte_source.h"
#include "core/model/error.h"
#include "core/model/frame_stream.h"

#include <functional>
#include <stop_token>

namespace loadline {

struct ImportOptions {
    /// For an nvidia-smi log with no header: the field list of its query, as in "timestamp,utilization.gpu".
    std::string columns;
    /// For the passes over a text file that come before its first frame. A stop ends them with a Failure.
    std::stop_token stop;
    std::function<void(double)> progress; ///< From 0 to 1; may be empty.
};

/// A file has rows of readings, and may open with ImportOptions::columns.
class UnknownColumns : public Failure {
public:
    using Failure::Failure;
};

/// One host's recording, as files hold it.
struct HostRecording {
    Recording recording;
    std::vector<std::string> files; ///< What messages call them.
    /// Opens it afresh, as OpenFrames does. A capture from a pipe can be opened only once.
    std::function<std::unique_ptr<FrameSource>(Nanoseconds from)> open;
};

/// Opens a capture, Loadline's own CSV or a GPU log, whichever the content shows it to be. A CSV can hold
/// several hosts. `name` is what messages call the bytes. Throws Failure, naming them, the cause and, for text, the
/// line.
std::vector<HostRecording> openHosts(std::shared_ptr<ByteSource> bytes, std::string_view name,
                                     const ImportOptions& options = {});

/// The same where only one host will do.
std::unique_ptr<FrameSource> openRecording(const std::string& path, const ImportOptions& options = {});
std::unique_ptr<FrameSource> openRecording(std::unique_ptr<ByteSource> bytes, std::string_view name,
                                           const ImportOptions& options = {});
/// Throws the Failure of those two, if the file `name` has more than one of `hosts`.
void requireOneHost(std::string_view name, std::size_t hosts);

} // namespace loadline
