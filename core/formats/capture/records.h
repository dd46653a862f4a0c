#pragma once

#include "core/formats/capture/wire.h"
#include "core/model/directory.h"
#include "core/model/foreign_metrics.h"

#include <set>
#include <utility>

namespace loadline::capture {

template <typename Number>
Number narrow(std::int64_t number)
{
    require(std::in_range<Number>(number));
    return static_cast<Number>(number);
}

/// A task takes this tag and the next.
void putTask(RecordWriter& record, int tag, TaskId task);
TaskId taskAt(const Record& record, int tag);

RecordWriter encodeRecording(const Recording& recording);
Recording decodeRecording(std::string_view bytes);

/// What a reading has besides its number: a gap, or a qualifier.
RecordWriter encodeNote(const Reading& reading);
/// A gap, or zero with a qualifier.
Reading decodeNote(std::string_view bytes);
/// A qualifier from a newer Loadline still says that the value is not to be taken as it is.
Qualifier decodeQualifier(std::int64_t number);

/// The declarations and events of `frame`. It describes their metrics that are not in `described`, and adds them.
/// Such records may be joined end to end.
RecordWriter encodeChanges(const Frame& frame, std::set<const Metric*>& described);

/// Reads the changes of one block, and holds them to the limits.
class ChangeDecoder {
public:
    /// `metrics` takes in the descriptions. Series of a metric that it cannot find are left out.
    explicit ChangeDecoder(ForeignMetrics& metrics) : metrics_(metrics) {}

    /// Adds to what `frame` has.
    void decode(std::string_view bytes, Frame& frame);
    std::size_t bytesDecoded() const { return bytes_; }

private:
    void decodeSeries(const Record& record, Frame& frame);

    ForeignMetrics& metrics_;
    std::set<std::string> sources_;
    std::size_t records_ = 0;
    std::size_t bytes_ = 0;
};

/// All that a reader needs in order to start at this point.
struct DirectoryBlock {
    Recording recording;
    Directory directory;
};

/// `described` becomes the metrics that the block describes.
std::string encodeDirectory(const Recording& recording, const Directory& directory, std::set<const Metric*>& described);
DirectoryBlock decodeDirectory(std::string_view contents, ChangeDecoder& changes);

} // namespace loadline::capture
