#pragma once

#include "tests/support/scratch_tree.h"

#include <fmt/format.h>

namespace loadline::test {

using NamedTexts = std::vector<std::pair<std::string_view, std::string_view>>;

inline void writeCpu(const ScratchTree& tree, std::string_view vendor, int family, int model,
                     std::string_view name = "", std::string_view flags = "fpu")
{
    tree.write("/proc/cpuinfo", fmt::format("processor\t: 0\nvendor_id\t: {}\ncpu family\t: {}\nmodel\t\t: {}\n"
                                            "model name\t: {}\nflags\t\t: {}\n\nprocessor\t: 1\n",
                                            vendor, family, model, name, flags));
}

/// A synthetic PMU with no scale files.
inline void addPmu(const ScratchTree& tree, std::string_view name, int type, std::string_view cpus,
                   const NamedTexts& format, const NamedTexts& events = {})
{
    const std::string folder = fmt::format("/sys/bus/event_source/devices/{}", name);
    tree.write(folder + "/type", fmt::format("{}\n", type));
    tree.write(folder + "/cpumask", fmt::format("{}\n", cpus));
    for (const auto& [term, bits] : format) {
        tree.write(fmt::format("{}/format/{}", folder, term), fmt::format("{}\n", bits));
    }
    for (const auto& [event, text] : events) {
        tree.write(fmt::format("{}/events/{}", folder, event), fmt::format("{}\n", text));
    }
}

/// A synthetic memory-controller PMU whose events count 64 bytes each.
inline void addImcPmu(const ScratchTree& tree, std::string_view name, int type, std::string_view cpus,
                      const NamedTexts& events)
{
    addPmu(tree, name, type, cpus, {{"event", "config:0-7"}, {"umask", "config:8-15"}}, events);
    for (const auto& [event, text] : events) {
        const std::string file = fmt::format("/sys/bus/event_source/devices/{}/events/{}", name, event);
        tree.write(file + ".scale", "6.103515625e-5\n");
        tree.write(file + ".unit", "MiB\n");
    }
}

} // namespace loadline::test
