#include "core/formats/prometheus/exporter.h"

namespace loadline::prometheus {

Exporter::Exporter(Exposition exposition, std::shared_ptr<const Clock> clock)
    : clock_(std::move(clock)), exposition_(std::move(exposition))
{
}

void Exporter::append(FramePtr frame)
{
    Arrival arrival{std::move(frame), clock_->wall(), clock_->sinceBoot()};
    {
        const std::scoped_lock lock(arrivalsMutex_);
        arrivals_.push_back(std::move(arrival));
    }
    // While a scrape is making its text, the frame waits for the next tick or the next scrape.
    if (const std::unique_lock lock(stateMutex_, std::try_to_lock); lock) {
        takeArrivals();
    }
}

void Exporter::takeArrivals()
{
    std::vector<Arrival> arrivals;
    {
        const std::scoped_lock lock(arrivalsMutex_);
        arrivals.swap(arrivals_);
    }
    for (const Arrival& arrival : arrivals) {
        exposition_.append(*arrival.frame, arrival.wall);
        newest_ = arrival.sinceBoot;
        page_.reset();
    }
}

std::shared_ptr<const std::string> Exporter::page()
{
    const std::scoped_lock lock(stateMutex_);
    takeArrivals();
    if (!newest_) {
        return nullptr;
    }
    const bool late = exposition_.isLate(clock_->sinceBoot() - *newest_);
    if (!page_ || late != pageIsLate_) {
        page_ = std::make_shared<const std::string>(exposition_.text(late));
        pageIsLate_ = late;
    }
    return page_;
}

} // namespace loadline::prometheus
