#include "core/collect/nvidia/gpu.h"

#include "core/collect/nvidia/diagnosis.h"
#include "core/collect/nvidia/host_memory.h"
#include "core/collect/nvidia/jetson.h"
#include "core/platform/system/log.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline::nvidia {
namespace {

using nvml::Status;

Figures memoryFigures(Reading used, Reading total)
{
    return {{"gpu.memory.used", "", std::move(used)}, {"gpu.memory.total", "", std::move(total)}};
}

Figures memoryFigures(const nvml::Answer<nvml::Memory>& answer)
{
    const nvml::Memory& memory = answer.value;
    if (!answer.ok() || memory.total == 0 || memory.total == nvml::notAvailable || memory.used > memory.total) {
        const Reading gap = explain(answer.ok() ? Status::NotSupported : answer.status, "memory");
        return memoryFigures(gap, gap);
    }
    Figures figures =
        memoryFigures({static_cast<double>(memory.used), memory.reserved ? Qualifier::None : Qualifier::Approximate},
                      static_cast<double>(memory.total));
    figures.push_back({"gpu.memory.free", "", static_cast<double>(memory.free)});
    if (memory.reserved) {
        figures.push_back({"gpu.memory.reserved", "", static_cast<double>(*memory.reserved)});
    }
    return figures;
}

bool isUnsupported(const Reading& reading)
{
    return reading.gap() != nullptr && reading.gap()->reason == GapReason::Unsupported;
}

/// These have a series on every GPU, if only to say why there is no value.
bool isEssential(MetricId metric)
{
    return metric == "gpu.utilization" || metric == "gpu.memory.used" || metric == "gpu.memory.total";
}

/// Of a figure that is there.
const Reading& readingOf(const Figures& figures, MetricId metric, std::string_view part = {})
{
    const auto isIt = [&](const Figure& each) { return each.metric == metric && each.part == part; };
    return std::ranges::find_if(figures, isIt)->reading;
}

} // namespace

Figures Gpu::readLoad(const DeviceInfo& info, const Access& access, const FileRoot& root)
{
    const auto* link = std::get_if<Link>(&access);
    const auto rates =
        link != nullptr ? nvml::readUtilization(*link->api, link->handle) : nvml::Answer<nvml::Utilization>{};
    Reading busy = link != nullptr ? percentage(rates.status, rates.value.gpu, "utilization") : std::get<Gap>(access);
    const bool responds = busy.value() || isUnsupported(busy);
    Figures figures = info.sharedMemory && responds ? sharedMemory(root)
                      : link != nullptr             ? memoryFigures(nvml::readMemory(*link->api, link->handle))
                                                    : memoryFigures(busy, busy);
    if (isUnsupported(busy) && !loadFile_.empty()) {
        busy = readJetsonLoad(root, loadFile_);
    }
    const auto used = figures.front().reading.value();
    status_ = rates.status;
    inUse_ = busy.value() > 0 || used >= idleMemory;
    idle_ = busy.value() && !inUse_;
    deviceProblem_ = busy.gap() != nullptr && !used ? std::optional(*busy.gap()) : std::nullopt;
    throttle_.noteLoad(busy);

    const bool fromGpm = link != nullptr && !info.parent.empty() && link->gpm->supported();
    if (!fromGpm) {
        figures.push_back({"gpu.utilization", "", busy});
    }
    if (link != nullptr && (rates.ok() || responds)) {
        figures.push_back({"gpu.memory.activity", "", memoryActivity(info, rates)});
    }
    return onceSupported(Query::Load, std::move(figures));
}

/// A GB10 answers 0 whatever it does, so a GPU that shares the host's memory is believed once it has said otherwise.
Reading Gpu::memoryActivity(const DeviceInfo& info, const nvml::Answer<nvml::Utilization>& rates)
{
    Reading activity = percentage(rates.status, rates.value.memory, "memory activity");
    memoryWasActive_ = memoryWasActive_ || activity.value() > 0;
    if (info.sharedMemory && !memoryWasActive_ && activity.value()) {
        started_[Query::Load].emplace(MetricId("gpu.memory.activity"), "");
        return explain(Status::NotSupported, "memory activity");
    }
    return activity;
}

/// What such a driver calls used is all that the host uses, so the GPU's part is the sum over its processes.
Figures Gpu::sharedMemory(const FileRoot& root) const
{
    const MemorySizes host = hostMemory(root);
    Figures figures = memoryFigures(list_.memory(), host.total);
    figures.push_back({"gpu.memory.free", "", host.available});
    return figures;
}

bool Gpu::answers(const Access& access) const
{
    return std::holds_alternative<Link>(access) && !needsRelease(status_) && !driverWentAway();
}

Gap Gpu::whyNoAnswer(const Access& access) const
{
    const auto* gap = std::get_if<Gap>(&access);
    return gap != nullptr ? *gap : explain(status_, "its sensors");
}

Figures Gpu::readExtras(Query query, const Access& access, Nanoseconds now)
{
    if (!answers(access)) {
        paused_ = true;
        return blank(query, whyNoAnswer(access));
    }
    return onceSupported(query, ask(query, std::get<Link>(access), now));
}

Figures Gpu::takeThrottling(const Access& access)
{
    if (!answers(access)) {
        throttle_.forget();
        return blank(Query::Throttling, whyNoAnswer(access));
    }
    Figures figures = throttle_.take();
    if (figures.empty()) {
        return blank(Query::Throttling, {GapReason::Late, "the throttle reasons have not been read again yet", ""});
    }
    return onceSupported(Query::Throttling, std::move(figures));
}

Figures Gpu::ask(Query query, const Link& link, Nanoseconds now)
{
    if (query == Query::Power) {
        return {{"gpu.power", "", readPower(*link.api, link.handle, powerLimit_)}};
    }
    if (query == Query::Sensors) {
        Figures figures = readSensors(*link.api, link.handle);
        if (const auto limit = readingOf(figures, "gpu.power.limit").value()) {
            powerLimit_ = limit;
        }
        throttle_.noteClock(*link.api, link.handle, readingOf(figures, "gpu.clock", "sm"));
        return figures;
    }
    if (query == Query::Pcie) {
        return link.gpm->supported() && !gpmLacksPcie_ ? Figures{} : readPcie(*link.api, link.handle);
    }
    if (std::exchange(paused_, false)) {
        link.gpm->forget();
    }
    Figures figures = link.gpm->read(now);
    const auto isPcie = [](const Figure& figure) {
        return figure.metric == "gpu.pcie.rx" || figure.metric == "gpu.pcie.tx";
    };
    if (const auto pcie = std::ranges::find_if(figures, isPcie); pcie != figures.end()) {
        gpmLacksPcie_ = gpmLacksPcie_ || (!pcie->reading.value() && !started_[query].contains({pcie->metric, ""}));
    }
    if (gpmLacksPcie_) {
        std::erase_if(figures, isPcie);
    }
    return figures;
}

Figures Gpu::onceSupported(Query query, Figures figures)
{
    for (const Figure& figure : figures) {
        logRefusal(figure.reading.gap());
    }
    auto& started = started_[query];
    std::erase_if(figures, [&](const Figure& figure) {
        return isUnsupported(figure.reading) && !isEssential(figure.metric) &&
               !started.contains({figure.metric, figure.part});
    });
    for (const Figure& figure : figures) {
        started.emplace(figure.metric, figure.part);
    }
    // A query that failed early names only its first series. The others share that gap.
    if (const Gap* gap = figures.empty() ? nullptr : figures.front().reading.gap()) {
        for (Figure& missing : blank(query, *gap)) {
            const auto same = [&](const Figure& each) { return each.metric == missing.metric; };
            if (!isEssential(missing.metric) && std::ranges::none_of(figures, same)) {
                figures.push_back(std::move(missing));
            }
        }
    }
    return figures;
}

Figures Gpu::blank(Query query, const Gap& gap)
{
    const Reading reading = gap;
    Figures figures;
    for (const auto& [metric, part] : started_[query]) {
        figures.push_back({metric, part, reading});
    }
    return figures;
}

void Gpu::logRefusal(const Gap* gap)
{
    if (gap != nullptr && refusals_.insert(gap->detail).second) {
        log::info(fmt::format("NVIDIA: {}: {}", id_, describe(*gap)));
    }
}

void Gpu::readProcesses(const Access& access, const ProcessList::Context& context)
{
    if (const auto* link = std::get_if<Link>(&access)) {
        list_.read(*link->api, link->handle, context);
    } else {
        list_.blank(std::get<Gap>(access));
    }
    logRefusal(list_.problem() ? &*list_.problem() : nullptr);
    for (const auto& [pid, usage] : list_.processes()) {
        logRefusal(usage.memory.gap());
        logRefusal(usage.shares.sm.gap());
    }
}

void Gpu::forgetSamples()
{
    list_.forgetSamples();
    throttle_.forget();
    paused_ = true;
}

bool Gpu::driverWentAway() const
{
    return status_ == Status::Uninitialized || status_ == Status::DriverNotLoaded;
}

std::optional<Gap> Gpu::loss() const
{
    return needsRelease(status_) ? std::optional(explain(status_, "utilization")) : std::nullopt;
}

} // namespace loadline::nvidia
