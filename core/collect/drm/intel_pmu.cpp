#include "core/collect/drm/intel_pmu.h"

#include "core/collect/drm/drm_report.h"
#include "core/collect/pmu.h"
#include "core/model/text.h"
#include "core/platform/system/log.h"

#include <fmt/format.h>

#include <algorithm>

namespace loadline {
namespace {

struct EngineClass {
    std::string_view name;     ///< In i915's events, and everywhere in xe.
    std::string_view i915Name; ///< In i915's fdinfo.
};

/// In the order of xe's class numbers.
constexpr auto engineClasses = std::to_array<EngineClass>(
    {{"rcs", "render"}, {"bcs", "copy"}, {"vcs", "video"}, {"vecs", "video-enhance"}, {"ccs", "compute"}});
constexpr int maxInstances = 9;

std::string pmuName(const DrmDevice& device)
{
    if (device.info.driver == "i915" && !device.isIntelCard()) {
        return "i915";
    }
    std::string name = fmt::format("{}_{}", device.info.driver, device.info.pciAddress);
    std::ranges::replace(name, ':', '_');
    return name;
}

class EngineOpener {
public:
    EngineOpener(const FileRoot& root, const DrmDevice& device) : root_(root), pmu_(readPmu(root, pmuName(device)))
    {
        if (device.info.driver == "i915") {
            openI915();
        } else {
            openXe(device);
        }
    }

    bool denied() const { return denied_; }
    std::vector<IntelPmu::Engine> take() { return denied_ ? std::vector<IntelPmu::Engine>() : std::move(engines_); }

private:
    File open(std::string_view event, std::string_view terms = "")
    {
        const std::string text = root_.readTrimmed(fmt::format("{}/events/{}", pmu_.folder, event)).valueOr("");
        const auto config = encodeEvent(fmt::format("{}{}", text, terms), pmu_.format);
        if (denied_ || text.empty() || !config || !pmu_.type) {
            return {};
        }
        auto counter = openPerfCounter({*pmu_.type, *config, pmu_.cpus.empty() ? 0 : pmu_.cpus.front()});
        denied_ = isDenial(counter.error());
        return std::move(counter).valueOr({});
    }

    void openI915()
    {
        for (const std::string& event : root_.list(pmu_.folder + "/events").valueOr({})) {
            const auto found = std::ranges::find(engineClasses, event.substr(0, event.find_first_of("0123456789")),
                                                 &EngineClass::name);
            if (found == engineClasses.end() || !event.ends_with("-busy")) {
                continue;
            }
            if (File busy = open(event)) {
                engines_.push_back({.kind = std::string(found->i915Name), .busy = std::move(busy)});
            }
        }
    }

    void openXe(const DrmDevice& device)
    {
        for (const char* tile : {"/tile0", "/tile1"}) {
            for (const std::string& name : root_.list(device.folder + tile).valueOr({})) {
                if (const auto gt = name.starts_with("gt") ? parseNumber<int>(name.substr(2)) : std::nullopt) {
                    for (std::size_t number = 0; number < engineClasses.size(); ++number) {
                        openXeClass(*gt, number);
                    }
                }
            }
        }
    }

    /// The PMU does not list the engines, but refuses those that the GT lacks.
    void openXeClass(int gt, std::size_t number)
    {
        for (int instance = 0; instance < maxInstances; ++instance) {
            const std::string terms = fmt::format(",gt={},engine_class={},engine_instance={}", gt, number, instance);
            File busy = open("engine-active-ticks", terms);
            if (File clock = busy ? open("engine-total-ticks", terms) : File()) {
                engines_.push_back({std::string(engineClasses.at(number).name), std::move(busy), std::move(clock)});
            }
        }
    }

    const FileRoot& root_;
    Pmu pmu_;
    std::vector<IntelPmu::Engine> engines_;
    bool denied_ = false;
};

Reading advance(IntelPmu::Engine& engine)
{
    const auto before = std::exchange(engine.last, std::nullopt);
    const auto busy = readPerfCounter(engine.busy);
    const auto clock = engine.clock ? readPerfCounter(engine.clock) : busy;
    if (!busy || !clock) {
        return Gap{GapReason::Failed, "cannot read the GPU's PMU: " + (busy ? clock : busy).error().message()};
    }
    const std::uint64_t total = engine.clock ? clock->count : static_cast<std::uint64_t>(clock->enabled.count());
    engine.last = {std::max(busy->count, before ? before->first : 0), total};
    if (!before || total <= before->second) {
        return firstReadingGap();
    }
    const auto progress = static_cast<double>(engine.last->first - before->first);
    return std::min(progress / static_cast<double>(total - before->second), 1.0) * 100;
}

} // namespace

std::map<std::string, Reading> IntelPmu::read(const FileRoot& root, const DrmDevice& device)
{
    if (!engines_) {
        EngineOpener opener(root, device);
        denied_ = opener.denied();
        engines_ = opener.take();
        if (denied_) {
            log::fault(fmt::format("GPU {}: its PMU may not be opened, so its load is its clients'", device.info.id));
        }
    }
    std::map<std::string, Reading> kinds;
    for (Engine& engine : *engines_) {
        const Reading share = advance(engine);
        const auto instances = static_cast<double>(std::ranges::count(*engines_, engine.kind, &Engine::kind));
        Reading& mean = kinds.try_emplace(engine.kind, 0.0).first->second;
        if (mean.value()) {
            mean = share.value() ? Reading(*mean.value() + *share.value() / instances) : share;
        }
    }
    return kinds;
}

} // namespace loadline
