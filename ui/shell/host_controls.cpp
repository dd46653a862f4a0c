#include "ui/shell/host_controls.h"

#include "ui/session/host.h"
#include "ui/session/session.h"

#include <QComboBox>
#include <QMenu>
#include <QMessageBox>
#include <QPushButton>
#include <QToolBar>

#include <algorithm>

namespace loadline::ui {
namespace {

using Phase = Feed::Link::Phase;

} // namespace

HostControls::HostControls(Session& session, QToolBar& toolbar)
    : QObject(&toolbar), session_(session), toolbar_(toolbar), menu_(new QMenu(tr("Hosts"), &toolbar))
{
    menu_->setObjectName("hosts");
    fillMenu();
    for (const Host* host : session.hosts()) {
        watchLink(*host);
    }
    refresh();
    connect(&session, &Session::hostAdded, this, &HostControls::watchLink);
    connect(&session, &Session::hostsChanged, this, &HostControls::refresh);
    connect(&session, &Session::currentChanged, this, &HostControls::refresh);
}

QAction* HostControls::menuAction() const
{
    return menu_->menuAction();
}

void HostControls::fillMenu()
{
    const auto add = [this](const char* name, const QString& text, const QString& keys, const auto& command) {
        QAction* action = menu_->addAction(text, QKeySequence(keys), this, command);
        action->setObjectName(name);
        return action;
    };
    forSeveral_ << add("nextHost", tr("&Next Host"), tr("Ctrl+PgDown"), [this] { choose(currentNumber() + 1); });
    forSeveral_ << add("previousHost", tr("&Previous Host"), tr("Ctrl+PgUp"), [this] { choose(currentNumber() - 1); });
    menu_->addSeparator();
    forSeveral_ << add("foldHosts", tr("&Fold All"), {}, [this] { setAllUnfolded(false); });
    forSeveral_ << add("unfoldHosts", tr("&Unfold All"), {}, [this] { setAllUnfolded(true); });
    menu_->addSeparator();
    reconnect_ = add("reconnectHosts", tr("Re&connect Now"), {}, [this] {
        for (const Host* host : session_.hosts()) {
            if (host->feed().link().phase == Phase::Down) {
                host->feed().reconnect();
            }
        }
    });
    remove_ = add("removeHost", tr("&Remove the Current Host…"), {}, [this] { confirmRemoval(session_.current()); });
}

void HostControls::watchLink(const Host& host) const
{
    connect(&host.feed(), &Feed::linkChanged, this, &HostControls::refresh);
    connect(&host.feed(), &Feed::recordingChanged, this, &HostControls::refresh);
}

void HostControls::setAllUnfolded(bool unfolded) const
{
    for (Host* host : session_.hosts()) {
        host->setUnfolded(unfolded);
    }
}

void HostControls::refresh()
{
    const std::vector<Host*> hosts = session_.hosts();
    const auto phaseOf = [](const Host* host) { return host->feed().link().phase; };
    menuAction()->setVisible(hosts.size() > 1 || phaseOf(hosts.front()) != Phase::None);
    for (QAction* action : std::as_const(forSeveral_)) {
        action->setEnabled(hosts.size() > 1);
    }
    reconnect_->setVisible(hosts.front()->feed().abilities().live);
    reconnect_->setEnabled(std::ranges::count(hosts, Phase::Down, phaseOf) > 0);
    remove_->setEnabled(isRemovable(session_.current()));
    if (hosts.size() > 1 || chooser_ != nullptr) {
        refreshChooser();
    }
}

void HostControls::refreshChooser()
{
    if (chooser_ == nullptr) {
        chooser_ = new QComboBox;
        chooser_->setObjectName("currentHost");
        chooser_->setAccessibleName(tr("Current host"));
        chooser_->setToolTip(tr("The host whose figures, processes, threads and sources are shown (Ctrl+PgDown)"));
        chooser_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        chooser_->setMaximumWidth(24 * chooser_->fontMetrics().horizontalAdvance(u'0'));
        chooser_->setMaxVisibleItems(32);
        chooserAction_ = toolbar_.insertWidget(toolbar_.actions().front(), chooser_);
        connect(chooser_, &QComboBox::activated, this, &HostControls::choose);
    }
    QStringList names;
    for (const Host* host : session_.hosts()) {
        names << host->name();
    }
    if (chooser_->count() != names.size()) {
        chooser_->clear();
        chooser_->addItems(names);
    }
    for (int number = 0; number < names.size(); ++number) {
        chooser_->setItemText(number, names.at(number));
    }
    chooser_->setCurrentIndex(static_cast<int>(currentNumber()));
    chooserAction_->setVisible(names.size() > 1);
}

std::ptrdiff_t HostControls::currentNumber() const
{
    const std::vector<Host*> hosts = session_.hosts();
    return std::ranges::find(hosts, &session_.current()) - hosts.begin();
}

void HostControls::choose(std::ptrdiff_t number)
{
    const std::vector<Host*> hosts = session_.hosts();
    session_.setCurrent(**(hosts.begin() + (number + std::ssize(hosts)) % std::ssize(hosts)));
    emit chosen();
}

/// The commands that were launched depend on this machine's feed.
bool HostControls::isRemovable(const Host& host) const
{
    return session_.hosts().size() > 1 && !host.feed().abilities().launching;
}

void HostControls::confirmRemoval(Host& host)
{
    const auto remove = [this, &host] {
        // Later, since the host's heading and the dialog may be in the middle of an event.
        QMetaObject::invokeMethod(
            &host,
            [this, &host] {
                if (isRemovable(host)) {
                    emit removalRequested(host);
                }
            },
            Qt::QueuedConnection);
    };
    if (!host.feed().abilities().live || !host.hasFrames()) {
        remove();
        return;
    }
    auto* question = new QMessageBox(QMessageBox::Warning, tr("Remove the Host"),
                                     tr("Stop recording %1? What has not been saved of it is lost.").arg(host.name()),
                                     QMessageBox::Cancel, toolbar_.window());
    question->setAttribute(Qt::WA_DeleteOnClose);
    question->setTextFormat(Qt::PlainText);
    question->setDefaultButton(QMessageBox::Cancel);
    connect(question->addButton(tr("&Remove"), QMessageBox::DestructiveRole), &QPushButton::clicked, &host, remove);
    question->open();
}

void HostControls::showMenu(Host& host, const QPoint& position)
{
    auto* menu = new QMenu(toolbar_.window());
    menu->setObjectName("hostMenu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const bool several = session_.hosts().size() > 1;
    menu->addAction(tr("Make It the &Current Host"), &host, [this, &host] { session_.setCurrent(host); })
        ->setEnabled(&host != &session_.current());
    menu->addAction(host.unfolded() ? tr("&Fold") : tr("&Unfold"), &host,
                    [&host] { host.setUnfolded(!host.unfolded()); })
        ->setEnabled(several);
    menu->addSeparator();
    if (const Phase phase = host.feed().link().phase; phase != Phase::None) {
        menu->addAction(tr("Reconnect &Now"), &host.feed(), &Feed::reconnect)->setEnabled(phase == Phase::Down);
    }
    menu->addAction(tr("&Remove…"), &host, [this, &host] { confirmRemoval(host); })->setEnabled(isRemovable(host));
    menu->popup(position);
}

} // namespace loadline::ui
