#pragma once

#include "core/remote/remote_session.h"
#include "core/remote/ssh_command.h"
#include "ui/feeds/spooled_feed.h"
#include "ui/feeds/ssh/askpass.h"

#include <QPointer>

namespace loadline::ui {

class Job;

/// What the hosts of one program share.
struct SshSetup {
    KeptRecordings store;
    QString askpassProgram; ///< It calls relayPrompt().
    LinkTiming timing;
};

/// Another host, recorded by the agent that ssh starts there.
class SshFeed final : public SpooledFeed {
    Q_OBJECT

public:
    /// What stands in the way that trying again by itself would not fix.
    struct Obstacle {
        enum class Kind : std::uint8_t {
            None,
            Recorder, ///< The host has none that suits.
            Copying,  ///< One is on its way.
            Login,    ///< ssh has a question.
            Request,  ///< The host has no such process or GPU.
            Other,
        };

        Kind kind = Kind::None;
        QString reason;     ///< A sentence, as plain text.
        std::string errors; ///< What ssh and the host wrote.

        bool operator==(const Obstacle&) const = default;
    };

    /// `target` has been checked. Times count from `origin`.
    SshFeed(SshTarget target, const Settings& settings, WallTime origin, const SshSetup& setup);
    ~SshFeed() override;

    Abilities abilities() const override { return {.live = true, .steering = true, .processList = true}; }
    QString title() const override;
    void start() override;
    void mark(const QString& label, Event::Kind kind) override { session_.mark(label.toStdString(), kind); }
    void reconnect() override;

    const SshTarget& target() const { return target_; }
    const Obstacle& obstacle() const { return obstacle_; }
    /// Tries again with the recorder at `path`, which has been checked. Empty: it is looked for.
    void useRecorder(const std::string& path);
    /// Tries again without the process ids and devices that the command line gave.
    void dropRequest();
    /// Copies a recorder into the user's home there, and then uses it.
    void copyRecorder();
    void cancelCopy();
    /// Ends the link for good, without waiting as the destructor does, so that many can end side by side.
    void hangUp();

signals:
    void obstacleChanged();
    /// Only while the user waits for a try: a dialog that came unbidden would catch what they type elsewhere.
    void prompted(loadline::ui::SshPrompt& prompt);

private:
    void steer(const Settings& settings) override { session_.apply(settings); }
    void record();
    void follow(const LinkState& state);
    void identify(const std::vector<TaskId>& processes);
    void ask(SshPrompt& prompt);
    void abandonLogin(const QString& reason);
    void stopAt(const Obstacle& obstacle);
    void setObstacle(const Obstacle& obstacle);

    SshTarget target_;
    AskpassServer askpass_;
    RemoteSession session_;
    Obstacle obstacle_;
    QString lost_;         ///< Why the link was last down, until it is up again.
    bool attended_ = true; ///< The user asked for the present try.
    QPointer<Job> copy_;
};

} // namespace loadline::ui
