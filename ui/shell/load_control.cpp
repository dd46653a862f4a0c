#include "ui/shell/load_control.h"

#include "core/platform/system/log.h"
#include "ui/session/host.h"
#include "ui/session/session.h"
#include "ui/widgets/progress_strip.h"

#include <QMainWindow>
#include <QStatusBar>

namespace loadline::ui {

LoadControl::LoadControl(Session& session, QMainWindow& window)
    : QObject(&window), session_(session), window_(window), strip_(new ProgressStrip)
{
    strip_->setObjectName("loadProgress");
    window.statusBar()->addPermanentWidget(strip_);
    strip_->begin(tr("Loading…"));
    session.setCatchingUp(true);
    connect(strip_, &ProgressStrip::cancelRequested, &window, &QWidget::close);
    for (const Host* host : session.hosts()) {
        connect(&host->feed(), &Feed::progressed, host, [this, host](int percent) {
            percents_[host] = percent;
            refresh();
        });
    }
    connect(&session, &Session::statusChanged, this, &LoadControl::refresh);
    connect(&session, &Session::hostsChanged, this, &LoadControl::refresh);
}

void LoadControl::refresh()
{
    if (loaded_) {
        return;
    }
    const std::vector<Host*> hosts = session_.hosts();
    int sum = 0;
    loaded_ = true;
    for (const Host* host : hosts) {
        const bool loading = host->state() == Feed::State::Loading;
        loaded_ = loaded_ && !loading;
        sum += loading ? percents_[host] : 100;
    }
    if (!loaded_) {
        strip_->setPercent(sum / static_cast<int>(hosts.size()));
        return;
    }
    strip_->end();
    session_.setCatchingUp(false);
    awaitFirstPicture();
}

void LoadControl::awaitFirstPicture()
{
    const auto paint = [this] {
        window_.repaint();
        log::debug("first picture of " + session_.current().feed().title().toStdString());
    };
    // Queued, so that the views have laid themselves out.
    connect(&session_, &Session::viewChanged, this, paint,
            static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
}

} // namespace loadline::ui
