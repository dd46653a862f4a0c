#include "core/formats/open_recording.h"

#include "core/formats/capture/block.h"
#include "core/formats/capture/capture_reader.h"
#include "core/formats/import/text_import.h"
#include "core/formats/shared_bytes.h"
#include "core/model/error.h"
#include "core/model/text.h"
#include "core/platform/files/input_file.h"

#include <algorithm>
#include <array>

namespace loadline {
namespace {

/// A capture whose first block is damaged is still known by a later block's mark within this many bytes.
constexpr std::size_t headSize = std::size_t{1} << 20;

/// A pipe whose first bytes have been taken out to be looked at.
class RefilledPipe final : public ByteSource {
public:
    RefilledPipe(std::string head, std::shared_ptr<ByteSource> rest) : head_(std::move(head)), rest_(std::move(rest)) {}

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override
    {
        return offset < head_.size() ? head_.copy(buffer.data(), buffer.size(), offset) : rest_->read(offset, buffer);
    }
    std::optional<std::uint64_t> size() const override { return std::nullopt; }

private:
    std::string head_;
    std::shared_ptr<ByteSource> rest_;
};

bool isCapture(std::string_view head)
{
    for (auto at = head.find(capture::blockMark); at != std::string_view::npos;
         at = head.find(capture::blockMark, at + 1)) {
        if (at == 0 || capture::decodeHeader(head.substr(at))) {
            return true;
        }
    }
    return false;
}

std::string readHead(ByteSource& bytes)
{
    std::string head;
    std::array<char, 16384> piece{};
    while (head.size() < headSize && !head.starts_with(capture::blockMark)) {
        const std::size_t count = bytes.read(head.size(), piece);
        if (count == 0) {
            break;
        }
        head.append(piece.data(), count);
    }
    return head;
}

/// For the files that people mistake for a recording, says what to do with them.
void refuseKnownKinds(std::string_view head, const std::string& name)
{
    constexpr std::string_view compressed = " is compressed: unpack it first";
    constexpr auto kinds = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"PK\x03\x04", " is a workbook or a ZIP archive: save the sheet as CSV, or unpack it"},
        {"\xD0\xCF\x11\xE0", " is a workbook or another Office document: save the sheet as CSV"},
        {"\x1F\x8B", compressed},
        {"\x28\xB5\x2F\xFD", compressed},
        {"\xFD\x37zXZ", compressed},
    });
    for (const auto& [signature, advice] : kinds) {
        if (head.starts_with(signature)) {
            throw Failure(name + std::string(advice));
        }
    }
}

HostRecording openCapture(const std::shared_ptr<ByteSource>& bytes, const std::string& name)
{
    auto first = std::make_unique<CaptureReader>(std::make_unique<SharedBytes>(bytes), name);
    HostRecording host;
    host.recording = first->recording();
    host.files = {printable(name)};
    // A pipe cannot be started again, so its reader is kept.
    const auto kept = std::make_shared<std::unique_ptr<CaptureReader>>(bytes->size() ? nullptr : std::move(first));
    host.open = [bytes, name, kept](Nanoseconds from) {
        auto reader = bytes->size() ? std::make_unique<CaptureReader>(std::make_unique<SharedBytes>(bytes), name)
                                    : std::move(*kept);
        if (!reader) {
            throw Failure(printable(name) + " would have to be read twice, which a pipe does not allow");
        }
        if (from > Nanoseconds{0}) {
            reader->seek(from);
        }
        return reader;
    };
    return host;
}

} // namespace

std::unique_ptr<FrameSource> openRecording(const std::string& path, const ImportOptions& options)
{
    return openRecording(std::make_unique<InputFile>(path), path, options);
}

std::unique_ptr<FrameSource> openRecording(std::unique_ptr<ByteSource> bytes, std::string_view name,
                                           const ImportOptions& options)
{
    const std::vector<HostRecording> hosts = openHosts(std::move(bytes), name, options);
    requireOneHost(name, hosts.size());
    return hosts.front().open({});
}

void requireOneHost(std::string_view name, std::size_t hosts)
{
    if (hosts > 1) {
        throw Failure(printable(name) + " holds " + std::to_string(hosts) +
                      " hosts, where one is needed; `loadline-cli export` with -o %h.csv gives a file for each");
    }
}

std::vector<HostRecording> openHosts(std::shared_ptr<ByteSource> bytes, std::string_view name,
                                     const ImportOptions& options)
{
    const std::string head = readHead(*bytes);
    if (head.empty()) {
        throw Failure(printable(name) + " is empty");
    }
    refuseKnownKinds(head, printable(name));
    if (!bytes->size()) {
        bytes = std::make_shared<RefilledPipe>(head, std::move(bytes));
    }
    if (isCapture(head)) {
        return {openCapture(bytes, std::string(name))};
    }
    return importing::openText(std::move(bytes), name, options);
}

} // namespace loadline
