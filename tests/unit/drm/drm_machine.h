#pragma once

#include "core/collect/drm/drm_collector.h"
#include "tests/support/manual_clock.h"
#include "tests/support/scratch_tree.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

namespace loadline::test {

/// A synthetic machine with DRM devices, and the real collector reading it.
class DrmMachine : public testing::Test {
protected:
    static constexpr const char* gpu = "0000:03:00.0";

    void addDevice(std::string_view id, std::string_view driver, std::initializer_list<std::string_view> nodes) const
    {
        tree.link(fmt::format("/sys/devices/{}/driver", id), fmt::format("../../bus/pci/drivers/{}", driver));
        for (const std::string_view node : nodes) {
            tree.link(fmt::format("/sys/class/{}/{}/device", node.starts_with("accel") ? "accel" : "drm", node),
                      fmt::format("../../../devices/{}", id));
        }
    }
    void addGpu(std::string_view driver) const { addDevice(gpu, driver, {"card1", "renderD128"}); }
    void setFile(std::string_view file, std::string_view text) const
    {
        tree.write(fmt::format("/sys/devices/{}/{}", gpu, file), fmt::format("{}\n", text));
    }

    void setFiles(std::initializer_list<std::pair<std::string_view, std::string_view>> files,
                  std::string_view folder = "") const
    {
        for (const auto& [file, text] : files) {
            setFile(fmt::format("{}{}", folder, file), text);
        }
    }

    void setKfd(std::string_view file, std::string_view text) const
    {
        tree.write(fmt::format("/sys/class/kfd/kfd/{}", file), fmt::format("{}\n", text));
    }

    void openFile(const FakeTask& process, int number, std::string_view target, std::string_view keys = "") const
    {
        tree.writeProcess(process);
        tree.link(fmt::format("/proc/{}/fd/{}", process.pid, number), target);
        tree.write(fmt::format("/proc/{}/fdinfo/{}", process.pid, number), fmt::format("pos:\t0\n{}\n", keys));
    }
    /// Opens the client or replaces its figures.
    void setClient(const FakeTask& process, int number, int client, std::string_view keys) const
    {
        openFile(process, number, "/dev/dri/renderD128",
                 fmt::format("drm-driver:\tsynthetic\ndrm-client-id:\t{}\ndrm-pdev:\t{}\n{}", client, gpu, keys));
    }
    static std::string busy(long milliseconds, std::string_view engine = "render")
    {
        return fmt::format("drm-engine-{}:\t{} ns\n", engine, milliseconds * 1'000'000);
    }

    /// The first call takes the baseline.
    void collect(Nanoseconds after = std::chrono::seconds(1))
    {
        clock->advance(after);
        batch = {};
        collector->collect(tick, batch);
        tick.baseline = false;
    }

    void run(Nanoseconds time)
    {
        constexpr std::chrono::milliseconds step(250);
        for (; time.count() > 0; time -= step) {
            collect(step);
        }
    }

    /// "40", "40 lower-bound", "asleep" or "absent".
    std::string shown(MetricId metricId, const FakeTask& process = {}, std::string_view device = gpu) const
    {
        return textOf(batch.find(
            metricId, {.device = std::string(device), .process = process.pid != 0 ? process.id() : TaskId{}}));
    }
    std::string shownPart(MetricId metricId, const char* part, TaskId process = {}) const
    {
        return textOf(batch.find(metricId, {.device = gpu, .process = process, .part = part}));
    }
    static std::string textOf(const Reading* reading)
    {
        if (reading == nullptr) {
            return "absent";
        }
        if (reading->gap() != nullptr) {
            return std::string(nameOf(reading->gap()->reason));
        }
        const std::string_view qualifier = nameOf(reading->qualifier());
        return fmt::format("{:.12g}{}{}", *reading->value(), qualifier.empty() ? "" : " ", qualifier);
    }

    ScratchTree tree;
    std::shared_ptr<ManualClock> clock = std::make_shared<ManualClock>();
    std::unique_ptr<Collector> collector = makeDrmCollector({tree.root(), clock});
    Tick tick{.baseline = true};
    Batch batch;
    const FakeTask job{.pid = 500, .name = "render", .started = 900};
};

} // namespace loadline::test
