#include "tests/support/scratch_tree.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

namespace loadline::test {

namespace fs = std::filesystem;

std::string FakeTask::statLine() const
{
    return fmt::format("{0} ({1}) {2} {3} {0} {0} 0 -1 {8} 90 0 0 0 {4} 0 {5} 0 20 0 {6} 0 {7} 8000000 256 "
                       "18446744073709551615 1 1 0 0 0 0 0 0 0 0 0 0 17 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n",
                       pid, name, state, parent, cpu, reapedCpu, threads, started, flags);
}

ScratchTree::ScratchTree() : folder_(fs::temp_directory_path() / "loadline-test-XXXXXX")
{
    if (mkdtemp(folder_.data()) == nullptr) {
        throw std::system_error(lastError(), folder_);
    }
}

ScratchTree::~ScratchTree()
{
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

void ScratchTree::write(std::string_view below, std::string_view text) const
{
    const fs::path file = path(below);
    fs::create_directories(file.parent_path());
    std::ofstream stream;
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    stream.open(file, std::ios::binary);
    stream << text;
}

void ScratchTree::link(std::string_view below, std::string_view target) const
{
    const fs::path file = path(below);
    fs::create_directories(file.parent_path());
    fs::remove(file);
    fs::create_symlink(target, file);
}

void ScratchTree::remove(std::string_view below) const
{
    fs::remove_all(path(below));
}

void ScratchTree::writeProcess(const FakeTask& process) const
{
    write(fmt::format("/proc/{}/stat", process.pid), process.statLine());
}

} // namespace loadline::test
