#pragma once

#include "core/model/entities.h"
#include "core/platform/system/result.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace loadline {

/// Owns one descriptor.
class File {
public:
    File() = default;
    explicit File(int descriptor) : descriptor_(descriptor) {}
    File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    File& operator=(File&& other) noexcept
    {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~File();

    explicit operator bool() const { return descriptor_ >= 0; }
    int descriptor() const { return descriptor_; }

    /// The whole file from offset 0, which makes procfs and sysfs produce it afresh. The text lies in `buffer`.
    /// It takes a short read for the end, which holds for files that the kernel makes in one piece.
    Result<std::string_view> reread(std::string& buffer) const;

private:
    int descriptor_ = -1;
};

/// An entry of a folder whose name is a number, such as a process, a thread or a descriptor.
struct NumberedEntry {
    int number = 0;
    std::uint64_t inode = 0;
};

/// Reads /proc, /sys and /dev below a folder (`--sysroot`). Paths are absolute, as on the machine itself.
class FileRoot {
public:
    /// An empty `folder` is this machine's own root.
    explicit FileRoot(std::string folder = {});

    std::string resolve(std::string_view path) const;
    bool exists(std::string_view path) const;
    Result<File> open(std::string_view path) const;
    Result<std::string> read(std::string_view path) const;
    /// Without the white space around it, for the one-value files of sysfs.
    Result<std::string> readTrimmed(std::string_view path) const;
    Result<std::string> readLink(std::string_view path) const;
    /// "226:128" if the path leads to a character device.
    Result<std::string> deviceNumber(std::string_view path) const;
    /// Sorted names, without "." and "..".
    Result<std::vector<std::string>> list(std::string_view path) const;
    /// In rising order.
    Result<std::vector<NumberedEntry>> listNumbered(std::string_view path) const;

    /// True if this /proc is proved to be of our own PID namespace. Only then may its ids go to system calls.
    bool sharesPidNamespace() const { return sharesPidNamespace_; }
    /// Loadline's own id in this /proc, or 0 if it is not in it.
    Pid ownPid() const { return ownPid_; }

private:
    std::string folder_;
    Pid ownPid_ = 0;
    bool sharesPidNamespace_ = false;
};

} // namespace loadline
