#pragma once

#include "core/model/frame_stream.h"

#include <functional>
#include <stop_token>

namespace loadline {

enum class ExportFormat : std::uint8_t { Csv, Capture, Trace };

struct ExportOptions {
    ExportFormat format = ExportFormat::Csv;
    bool wide = false;       ///< CSV only: a column for each series.
    bool semicolons = false; ///< CSV only: semicolons between cells, and decimal commas.
    /// The readings that end in it and the events that happen in it. Times stay those of the recording.
    TimeRange range = TimeRange::everything();
    /// Which series to keep; empty keeps all. It is called on the thread that exports.
    std::function<bool(const SeriesInfo&)> chosen;
    /// Which kinds of event get a row in a long CSV; empty keeps all.
    std::function<bool(Event::Kind)> chosenEvents;
    bool commandLines = true; ///< False leaves them out of a capture. CSV and traces never have them.
};

/// Opens the recording afresh. The source may start at any frame up to the first at or after `from`, provided that
/// its first frame declares all that is alive. Wide CSV opens it twice.
using OpenFrames = std::function<std::unique_ptr<FrameSource>(Nanoseconds from)>;

struct ExportResult {
    bool complete = false;             ///< False if it was stopped, which leaves an output to be thrown away.
    std::uint64_t readings = 0;        ///< Values and gaps.
    std::uint64_t values = 0;          ///< Without the gaps.
    std::vector<std::string> warnings; ///< The source's.
};

/// The writer for the format of `options`, in one pass: it is never wide, and takes every series and frame that it is
/// given. `output` must outlive it.
std::unique_ptr<FrameSink> makeWriter(const Recording& recording, ByteSink& output, const ExportOptions& options);

/// Writes a part of a recording, in memory that does not grow with its length. `progress` may be empty; it gets
/// rising numbers from 0 to 1, about a thousand at most. Throws Failure if reading or writing fails.
ExportResult exportRecording(const OpenFrames& open, ByteSink& output, const ExportOptions& options,
                             const std::stop_token& stop = {}, const std::function<void(double)>& progress = {});

/// The same for one or more hosts, whose recordings have the same start, into one file. One host gives the same bytes
/// as exportRecording(). A capture holds one host, so asking for one of several is a Failure.
ExportResult exportHosts(const std::vector<OpenFrames>& hosts, ByteSink& output, const ExportOptions& options,
                         const std::stop_token& stop = {}, const std::function<void(double)>& progress = {});

} // namespace loadline
