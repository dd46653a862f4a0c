#include "core/formats/kept/background_reader.h"

#include "core/model/error.h"

namespace loadline::kept {

class BackgroundReader::Source final : public ByteSource {
public:
    Source(std::shared_ptr<BackgroundReader> reader, std::shared_ptr<ByteSource> file, std::uint64_t size)
        : reader_(std::move(reader)), file_(std::move(file)), size_(size)
    {
    }

    std::size_t read(std::uint64_t offset, std::span<char> buffer) override
    {
        constexpr std::chrono::seconds step{1};
        std::call_once(reader_->started_, [this] { reader_->worker_.emplace("spool reader"); });
        auto bytes = reader_->worker_->run([file = file_, offset, size = buffer.size()] {
            std::string read(size, '\0');
            read.resize(file->read(offset, read));
            return read;
        });
        for (auto waited = step; !isReady(bytes, step); waited += step) {
            if (waited >= reader_->timeout_.load()) {
                throw Failure("cannot read the recording: the disk does not respond");
            }
        }
        return bytes.get().copy(buffer.data(), buffer.size());
    }

    std::optional<std::uint64_t> size() const override { return size_; }

private:
    std::shared_ptr<BackgroundReader> reader_;
    std::shared_ptr<ByteSource> file_;
    std::uint64_t size_;
};

std::shared_ptr<ByteSource> BackgroundReader::wrap(std::shared_ptr<ByteSource> file, std::uint64_t size)
{
    return std::make_shared<Source>(shared_from_this(), std::move(file), size);
}

} // namespace loadline::kept
