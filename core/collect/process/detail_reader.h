#pragma once

#include "core/collect/process/detail_loader.h"

namespace loadline {

/// Reads one process's details, and may block. Each OS has its own detail_reader.cpp.
class DetailLoader::Reader {
public:
    explicit Reader(FileRoot root) : root_(std::move(root)) {}

    ProcessDetails read(const Request& request, bool withCgroups);

private:
    const std::string& user(std::uint32_t uid);

    FileRoot root_;
    std::map<std::uint32_t, std::string> users_;
};

} // namespace loadline
