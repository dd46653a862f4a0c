#include "ui/feeds/feed.h"

#include "ui/feeds/saving.h"
#include "ui/theme/text.h"

namespace loadline::ui {

Feed::Feed(Settings settings, QObject* parent) : QObject(parent), settings_(std::move(settings)) {}

QString Feed::title() const
{
    return displayText(recording().host);
}

void Feed::mark(const QString& /*label*/, Event::Kind /*kind*/) {}

void Feed::setSizeCap(std::uint64_t /*sizeCap*/) {}

void Feed::setNote(const RecordingNote& /*note*/) {}

void Feed::setKeptLimits(const KeptLimits& /*limits*/) {}

void Feed::reconnect() {}

void Feed::setLink(const Link& link)
{
    if (std::exchange(link_, link) != link) {
        emit linkChanged();
    }
}

void Feed::adopt(const Settings& settings)
{
    if (std::exchange(settings_, settings) != settings) {
        emit settingsChanged();
    }
}

Feed::Saver Feed::saver(bool commandLines) const
{
    return rewritingSaver(replay(), commandLines);
}

void Feed::request(const Settings& settings)
{
    if (!abilities().steering || settings == settings_) {
        return;
    }
    settings_ = settings;
    steer(settings_);
    emit settingsChanged();
}

} // namespace loadline::ui
