#include "ui/pages/selection/report_loader.h"

#include "ui/pages/selection/range_report.h"
#include "ui/theme/text.h"

namespace loadline::ui {

ReportLoader::ReportLoader(QObject* parent) : QObject(parent)
{
    pool_.setMaxThreadCount(1);
    pool_.setObjectName("inspector");
}

ReportLoader::~ReportLoader()
{
    stop_.request_stop();
    pool_.waitForDone();
}

void ReportLoader::load(const Request& request)
{
    cancel();
    pool_.start([this, request, stop = stop_.get_token()] { answer(request, stop); });
}

void ReportLoader::cancel()
{
    std::exchange(stop_, {}).request_stop();
}

void ReportLoader::answer(const Request& request, const std::stop_token& stop)
{
    const auto unlessStale = [&](const auto& tell) {
        QMetaObject::invokeMethod(this, [stop, tell] {
            if (!stop.stop_requested()) {
                tell();
            }
        });
    };
    const auto deliver = [&](const std::optional<RangeStatistics>& statistics, bool exact) {
        if (statistics) {
            const auto report = std::make_shared<const Report>(reportOf(*statistics, *request.snapshot->directory()));
            unlessStale([this, report, exact] { emit loaded(report, exact); });
        }
    };
    try {
        if (request.estimate) {
            deliver(estimateRange(*request.snapshot, request.range, stop), false);
        }
        if (request.replay && !stop.stop_requested()) {
            deliver(measureRange(request.replay, request.range, stop), true);
        }
    } catch (const std::exception& error) {
        unlessStale([this, cause = sentence(error.what())] { emit failed(cause); });
    }
}

} // namespace loadline::ui
