#include "ui/feeds/ssh/link_text.h"

#include "core/model/units.h"
#include "ui/theme/text.h"

#include <QCoreApplication>

namespace loadline::ui {
namespace {

struct Text {
    Q_DECLARE_TR_FUNCTIONS(LinkText)
};

QString durationText(Nanoseconds duration)
{
    return displayText(formatDuration(std::chrono::round<std::chrono::milliseconds>(std::chrono::abs(duration))));
}

Feed::Link describeUp(const LinkState& state)
{
    using namespace std::chrono_literals;
    if (state.delay >= 3s) {
        const QString delay = durationText(std::chrono::round<std::chrono::seconds>(state.delay));
        return {Feed::Link::Phase::Up, Text::tr("Slow link · readings arrive %1 late").arg(delay),
                Text::tr("The host sends more than the link carries. Choose a longer interval, or watch less.")};
    }
    const Nanoseconds doubt = std::chrono::ceil<std::chrono::milliseconds>(state.roundTrip / 2);
    const QString detail = Text::tr("Its times are put on this machine's clock, to within %1.")
                               .arg(durationText(std::max<Nanoseconds>(doubt, 1ms)));
    if (std::chrono::abs(state.clockOffset) <= std::max<Nanoseconds>(doubt, 1ms)) {
        return {Feed::Link::Phase::Up, Text::tr("Connected · clocks agree"), detail};
    }
    const QString text =
        state.clockOffset > 0ns ? Text::tr("Connected · clock %1 ahead") : Text::tr("Connected · clock %1 behind");
    return {Feed::Link::Phase::Up, text.arg(durationText(state.clockOffset)), detail};
}

} // namespace

QString whyDown(const LinkState& state, const SshTarget& target)
{
    using Cause = LinkState::Cause;
    if (state.cause == Cause::CannotStart) {
        return Text::tr("OpenSSH's client is needed on this machine: %1").arg(displayText(state.reason));
    }
    if (state.cause == Cause::NoProgram) {
        return target.recorder.empty() ? Text::tr("The host has no loadline-cli.")
                                       : Text::tr("The host has no %1.").arg(displayText(target.recorder));
    }
    if (state.cause == Cause::Transport && sshLoginRefused(state.errors)) {
        return sentence("the login failed: " + sshComplaint(state.errors));
    }
    return sentence(state.reason);
}

Feed::Link describeLink(const LinkState& state, const QString& lost)
{
    using Phase = Feed::Link::Phase;
    if (state.phase == LinkState::Phase::Up) {
        return describeUp(state);
    }
    if (state.phase == LinkState::Phase::Connecting) {
        return {Phase::Connecting,
                lost.isEmpty() ? Text::tr("Connecting…") : Text::tr("Connecting again… · %1").arg(lost), lost};
    }
    if (state.retryIn) {
        return {Phase::Down, Text::tr("Link lost · %1").arg(lost),
                Text::tr("%1\nThe next try comes after %2.").arg(lost, durationText(*state.retryIn))};
    }
    return {Phase::Down, Text::tr("Not connected · %1").arg(lost), lost};
}

} // namespace loadline::ui
