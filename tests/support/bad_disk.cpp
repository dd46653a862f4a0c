// For LD_PRELOAD: makes the folders in BAD_DISK_FOLDERS (absolute, with colons between) fail as the first letter of the
// file BAD_DISK_STATE says. tests/e2e/bad_disk.py drives it.
//   stall     Every call on them waits until the state changes.
//   writeback Only writes and syncs wait, as on a frozen file system, whose cache can still be read.
//   full      Writes take half of their bytes and then fail, as does making a file.
//   quota     Writes seem to succeed and store zeros. Syncs fail, as does the first afterwards, as on NFS.
// Each sync that succeeds adds a byte to the file BAD_DISK_STATE.syncs.

#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace {

enum class Access : unsigned char { Read, Write };

std::atomic<bool> droppedWrites;
thread_local bool tookHalf;

std::string linkTarget(const std::string& link)
{
    char target[PATH_MAX];
    const long length = syscall(SYS_readlinkat, AT_FDCWD, link.c_str(), target, sizeof target);
    return {target, length > 0 ? static_cast<std::size_t>(length) : 0};
}

std::string pathOf(int descriptor)
{
    return linkTarget(descriptor == AT_FDCWD ? "/proc/self/cwd" : "/proc/self/fd/" + std::to_string(descriptor));
}

std::string pathOf(const char* name, int folder = AT_FDCWD)
{
    return name[0] == '/' ? name : pathOf(folder) + "/" + name;
}

bool isOnBadDisk(const std::string& path)
{
    const char* list = std::getenv("BAD_DISK_FOLDERS");
    for (std::string_view rest = list != nullptr ? list : ""; !rest.empty();) {
        const std::string_view folder = rest.substr(0, rest.find(':'));
        if ((path + "/").starts_with(std::string(folder) + "/")) {
            return true;
        }
        rest.remove_prefix(std::min(rest.size(), folder.size() + 1));
    }
    return false;
}

char readState()
{
    char state = 0;
    const long file = syscall(SYS_openat, AT_FDCWD, std::getenv("BAD_DISK_STATE"), O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        syscall(SYS_read, file, &state, 1);
        syscall(SYS_close, file);
    }
    return state;
}

/// The state that the call meets, once any stall is over. 0 for another disk.
char enter(const std::string& path, Access access)
{
    const int errorBefore = errno;
    char state = isOnBadDisk(path) ? readState() : '\0';
    while (state == 's' || (state == 'w' && access == Access::Write)) {
        usleep(10'000);
        state = readState();
    }
    errno = errorBefore;
    return state;
}

int fail(int error)
{
    errno = error;
    return -1;
}

template <typename Function>
Function* next(const char* name)
{
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

template <typename Write>
ssize_t writeThrough(int descriptor, const void* bytes, std::size_t size, Write write)
{
    // A signal handler may write to a pipe, and must not allocate.
    if (struct stat status{}; fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
        return write(bytes, size);
    }
    const char state = enter(pathOf(descriptor), Access::Write);
    if (state == 'f') {
        tookHalf = !tookHalf && size > 1;
        return tookHalf ? write(bytes, size / 2) : fail(ENOSPC);
    }
    if (state == 'q') {
        droppedWrites = true;
        return write(std::string(size, '\0').data(), size);
    }
    return write(bytes, size);
}

int syncThrough(int descriptor, long call)
{
    const std::string path = pathOf(descriptor);
    const bool overQuota = enter(path, Access::Write) == 'q';
    if (isOnBadDisk(path)) {
        if (droppedWrites.exchange(false) || overQuota) {
            return fail(EDQUOT);
        }
        const char* state = std::getenv("BAD_DISK_STATE");
        const std::string counter = std::string(state != nullptr ? state : "") + ".syncs";
        const long file = syscall(SYS_openat, AT_FDCWD, counter.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
        syscall(SYS_write, file, ".", 1);
        syscall(SYS_close, file);
    }
    return static_cast<int>(syscall(call, descriptor));
}

int openThrough(int folder, const char* name, int flags, mode_t mode)
{
    const bool creates = (flags & O_CREAT) != 0;
    if (enter(pathOf(name, folder), creates ? Access::Write : Access::Read) == 'f' && (flags & O_EXCL) != 0) {
        return fail(ENOSPC);
    }
    return static_cast<int>(syscall(SYS_openat, folder, name, flags, mode));
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, cert-dcl50-cpp, modernize-avoid-variadic-functions)
#define OPEN(NAME, FOLDER, ...)                                                                                        \
    extern "C" int NAME(__VA_ARGS__ __VA_OPT__(, ) const char* name, int flags, ...)                                   \
    {                                                                                                                  \
        va_list rest;                                                                                                  \
        va_start(rest, flags);                                                                                         \
        const mode_t mode = va_arg(rest, mode_t);                                                                      \
        va_end(rest);                                                                                                  \
        return openThrough(FOLDER, name, flags, mode);                                                                 \
    }
OPEN(open, AT_FDCWD)
OPEN(open64, AT_FDCWD)
OPEN(openat, folder, int folder)
OPEN(openat64, folder, int folder)

#define WAITS(RESULT, NAME, PARAMETERS, ARGUMENTS, PATH, ACCESS)                                                       \
    extern "C" RESULT NAME PARAMETERS                                                                                  \
    {                                                                                                                  \
        enter(PATH, Access::ACCESS);                                                                                   \
        return next<RESULT PARAMETERS>(#NAME) ARGUMENTS; /* NOLINT(bugprone-macro-parentheses) */                      \
    }
WAITS(FILE*, fopen, (const char* name, const char* mode), (name, mode), pathOf(name), Read)
WAITS(FILE*, fopen64, (const char* name, const char* mode), (name, mode), pathOf(name), Read)
WAITS(int, fflush, (FILE * file), (file), file != nullptr ? pathOf(fileno(file)) : "", Write)
WAITS(DIR*, opendir, (const char* name), (name), pathOf(name), Read)
WAITS(int, mkdir, (const char* name, mode_t mode), (name, mode), pathOf(name), Write)
WAITS(char*, mkdtemp, (char* name), (name), pathOf(name), Write)
WAITS(int, rename, (const char* from, const char* to), (from, to), pathOf(to), Write)
WAITS(int, unlink, (const char* name), (name), pathOf(name), Write)
WAITS(int, access, (const char* name, int mode), (name, mode), pathOf(name), Read)
WAITS(int, stat, (const char* name, struct stat* out), (name, out), pathOf(name), Read)
WAITS(int, statx, (int at, const char* name, int flags, unsigned mask, struct statx* out), (at, name, flags, mask, out),
      pathOf(name, at), Read)
WAITS(ssize_t, pread, (int file, void* out, size_t size, off_t at), (file, out, size, at), pathOf(file), Read)
WAITS(ssize_t, pread64, (int file, void* out, size_t size, off_t at), (file, out, size, at), pathOf(file), Read)

extern "C" ssize_t write(int descriptor, const void* bytes, size_t size)
{
    return writeThrough(descriptor, bytes, size, [&](const void* some, std::size_t count) {
        static auto* const real = next<ssize_t(int, const void*, size_t)>("write");
        return real(descriptor, some, count);
    });
}

extern "C" ssize_t pwrite(int descriptor, const void* bytes, size_t size, off_t offset)
{
    return writeThrough(descriptor, bytes, size, [&](const void* some, std::size_t count) {
        return syscall(SYS_pwrite64, descriptor, some, count, offset);
    });
}

extern "C" ssize_t pwrite64(int descriptor, const void* bytes, size_t size, off_t offset)
{
    return pwrite(descriptor, bytes, size, offset);
}

extern "C" int fdatasync(int descriptor)
{
    return syncThrough(descriptor, SYS_fdatasync);
}

extern "C" int fsync(int descriptor)
{
    return syncThrough(descriptor, SYS_fsync);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, cert-dcl50-cpp, modernize-avoid-variadic-functions)
