#include "ui/dialogs/connect/link_offers.h"

#include "core/model/text.h"
#include "ui/dialogs/connect/connect_dialog.h"
#include "ui/theme/text.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QFontDatabase>
#include <QPlainTextEdit>

namespace loadline::ui {
namespace {

constexpr qsizetype maxHostsNamed = 3;

} // namespace

LinkOffers::LinkOffers(Banner& banner) : QObject(&banner), banner_(banner)
{
    // Not at once: the change may come from a button in the row that has to go.
    refreshing_.setSingleShot(true);
    connect(&refreshing_, &QTimer::timeout, this, &LinkOffers::refresh);
}

void LinkOffers::add(SshFeed& feed)
{
    feeds_ << &feed;
    connect(&feed, &SshFeed::obstacleChanged, &refreshing_, qOverload<>(&QTimer::start));
    connect(&feed, &QObject::destroyed, &refreshing_, qOverload<>(&QTimer::start));
}

QStringList LinkOffers::hostsOf(const Feeds& feeds)
{
    QStringList hosts;
    for (const auto& feed : feeds) {
        if (feed) {
            hosts << QString::fromStdString(feed->target().host);
        }
    }
    return hosts;
}

LinkOffers::Feeds LinkOffers::stoppedBy(Kind kind) const
{
    Feeds stopped = feeds_;
    stopped.removeIf([kind](const auto& feed) { return !feed || feed->obstacle().kind != kind; });
    return stopped;
}

void LinkOffers::refresh()
{
    for (const Kind kind : {Kind::Recorder, Kind::Copying, Kind::Login, Kind::Request, Kind::Other}) {
        Row& row = rows_[kind];
        if (const QString text = message(kind); std::exchange(row.message, text) != text) {
            delete row.widget.data();
            row.widget = text.isEmpty() ? nullptr : banner_.offer(text, choices(kind));
        }
    }
}

QString LinkOffers::message(Kind kind) const
{
    const Feeds stopped = stoppedBy(kind);
    QStringList lines;
    for (const auto& feed : stopped.first(std::min(stopped.size(), maxHostsNamed))) {
        lines << tr("%1: %2").arg(feed->title(), feed->obstacle().reason);
    }
    if (stopped.size() > maxHostsNamed) {
        lines << tr("And %1 more.").arg(stopped.size() - maxHostsNamed);
    }
    if (kind == Kind::Recorder && !stopped.isEmpty()) {
        lines << tr("Loadline can copy its recorder there: one file, below ~/.local/share/loadline.");
    }
    return lines.join(u'\n');
}

std::vector<Banner::Choice> LinkOffers::choices(Kind kind)
{
    const auto forAll = [this, kind](const QString& text, void (SshFeed::*act)()) {
        return Banner::Choice{text, [this, kind, act] {
                                  for (const auto& feed : stoppedBy(kind)) {
                                      (feed->*act)();
                                  }
                              }};
    };
    const Banner::Choice again = forAll(tr("Try Again"), &SshFeed::reconnect);
    const Banner::Choice setPath{tr("Set Path…"), [this, kind] { askForPath(kind); }};
    const Banner::Choice details{tr("Details…"), [this, kind] { showMessages(kind); }};
    switch (kind) {
    case Kind::Recorder:
        return {forAll(tr("Copy Recorder"), &SshFeed::copyRecorder), setPath, again};
    case Kind::Copying:
        return {forAll(tr("Cancel"), &SshFeed::cancelCopy)};
    case Kind::Login:
        return {forAll(tr("Log In…"), &SshFeed::reconnect)};
    case Kind::Request:
        return {forAll(tr("Drop --pid and --device"), &SshFeed::dropRequest), again};
    default:
        return {again, setPath, details};
    }
}

void LinkOffers::askForPath(Kind kind)
{
    const Feeds stopped = stoppedBy(kind);
    if (stopped.isEmpty()) {
        return;
    }
    auto* dialog = new ConnectDialog({}, banner_.window());
    dialog->fixHosts(hostsOf(stopped), stopped.front()->target().recorder);
    for (const auto& feed : stopped) {
        connect(dialog, &ConnectDialog::chosen, feed,
                [feed](const std::vector<SshTarget>& targets) { feed->useRecorder(targets.front().recorder); });
    }
    dialog->open();
}

void LinkOffers::showMessages(Kind kind)
{
    QStringList lines;
    for (const auto& feed : stoppedBy(kind)) {
        lines << tr("%1: %2").arg(feed->title(), feed->obstacle().reason);
        for (const std::string_view line : split(feed->obstacle().errors, '\n')) {
            lines << "    " + displayText(trimmed(line));
        }
    }
    auto* dialog = new QDialog(banner_.window());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Messages from ssh"));
    auto* text = new QPlainTextEdit(lines.join(u'\n'));
    text->setAccessibleName(dialog->windowTitle());
    text->setReadOnly(true);
    text->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    connect(buttons, &QDialogButtonBox::rejected, dialog, &QDialog::reject);
    auto* column = new QVBoxLayout(dialog);
    column->addWidget(text);
    column->addWidget(buttons);
    dialog->resize(104 * text->fontMetrics().averageCharWidth(), 24 * text->fontMetrics().lineSpacing());
    dialog->show();
}

} // namespace loadline::ui
