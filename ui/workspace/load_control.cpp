#include "ui/workspace/load_control.h"

#include "core/platform/system/log.h"
#include "ui/hosts/host.h"
#include "ui/panels/progress_strip.h"
#include "ui/presenter.h"

#include <QMainWindow>
#include <QStatusBar>

namespace loadline::ui {

LoadControl::LoadControl(Presenter& presenter, QMainWindow& window)
    : QObject(&window), presenter_(presenter), window_(window), strip_(new ProgressStrip)
{
    strip_->setObjectName("loadProgress");
    window.statusBar()->addPermanentWidget(strip_);
    strip_->begin(tr("Loading…"));
    presenter.setCatchingUp(true);
    connect(strip_, &ProgressStrip::cancelRequested, &window, &QWidget::close);
    for (const Host* host : presenter.hosts()) {
        connect(&host->feed(), &Feed::progressed, host, [this, host](int percent) {
            percents_[host] = percent;
            refresh();
        });
    }
    connect(&presenter, &Presenter::statusChanged, this, &LoadControl::refresh);
    connect(&presenter, &Presenter::hostsChanged, this, &LoadControl::refresh);
}

void LoadControl::refresh()
{
    if (loaded_) {
        return;
    }
    const std::vector<Host*> hosts = presenter_.hosts();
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
    presenter_.setCatchingUp(false);
    awaitFirstPicture();
}

void LoadControl::awaitFirstPicture()
{
    const auto paint = [this] {
        window_.repaint();
        log::debug("first picture of " + presenter_.current().feed().title().toStdString());
    };
    // Queued, so that the views have laid themselves out.
    connect(&presenter_, &Presenter::viewChanged, this, paint,
            static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
}

} // namespace loadline::ui
