#pragma once

#include "core/remote/link_state.h"
#include "core/remote/ssh_command.h"
#include "ui/feeds/feed.h"

namespace loadline::ui {

/// Why a link is down, as a sentence.
QString whyDown(const LinkState& state, const SshTarget& target);

/// For the host's heading. `lost` is why it was last down, if it has not been up since.
Feed::Link describeLink(const LinkState& state, const QString& lost);

} // namespace loadline::ui
