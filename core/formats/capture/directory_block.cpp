#include "core/formats/capture/directory_block.h"

namespace loadline::capture {
namespace {

enum DirectoryTag : std::uint8_t { TheRecording = 1, Declarations };

} // namespace

std::string encodeDirectory(const Recording& recording, const Directory& directory, std::set<const Metric*>& described)
{
    described.clear();
    RecordWriter record;
    record.record(TheRecording, encodeRecording(recording));
    record.record(Declarations, encodeChanges(directory.declarations(), described));
    return record.bytes();
}

DirectoryBlock decodeDirectory(std::string_view contents, ChangeDecoder& changes)
{
    const Record record(contents);
    Frame declarations;
    changes.decode(record.bytes(Declarations), declarations);
    DirectoryBlock block{decodeRecording(record.bytes(TheRecording)), {}};
    block.directory.update(declarations);
    return block;
}

} // namespace loadline::capture
