#pragma once

#include "core/formats/kept/kept_recordings.h"
#include "core/model/digest.h"
#include "core/model/frame_stream.h"
#include "core/model/process_list.h"
#include "core/sampling/settings.h"

#include <QObject>

#include <functional>
#include <stop_token>

namespace loadline::ui {

/// Where the window gets one host's recording from, and the only thing it talks to. Use it on the GUI thread, where
/// its signals arrive too.
class Feed : public QObject {
    Q_OBJECT
public:
    struct Abilities {
        bool live = false;        ///< Its newest frame is the present.
        bool steering = false;    ///< It acts on request().
        bool processList = false; ///< It sends the list of all processes while Settings::processList asks for it.
        bool launching = false;   ///< It records this machine, where commands can be launched and permission asked for.
    };
    /// How the connection to another host stands. The texts are plain.
    struct Link {
        enum class Phase : std::uint8_t { None, Connecting, Up, Down };

        Phase phase = Phase::None;
        QString text;   ///< One line for the host's heading: "Connected · clock +12 ms".
        QString detail; ///< For its tooltip; may be empty.

        bool operator==(const Link&) const = default;
    };
    /// A live feed starts as `Live`, and any other as `Loading`.
    enum class State : std::uint8_t {
        Live,
        Loading,
        Following,  ///< A file that is growing.
        Unfinished, ///< A file that has no end mark, and has not grown lately.
        Complete,
        Stopped, ///< By a failure.
    };
    /// What a live feed keeps on disk.
    struct Storage {
        std::uint64_t size = 0;
        std::uint64_t cap = 0;
        Nanoseconds droppedUntil{}; ///< Zero until the cap is reached.
        std::uint64_t held = 0;     ///< Bytes that wait in memory for a stalled or full disk. 0 while all is well.
        bool failed = false;        ///< That memory is full too, so what comes now is not kept.

        bool operator==(const Storage&) const = default;
    };
    /// Writes the whole recording as a capture, and reports its progress from 0 to 1. False if it was stopped. For use
    /// on any thread, even once the feed has gone; throws Failure.
    using Saver = std::function<bool(ByteSink&, const std::stop_token&, const std::function<void(double)>&)>;
    /// Opens the frames whose time is `from` or later, and gets there quickly. The first also declares all that was
    /// alive then. For use on any thread, even once the feed has gone; throws Failure.
    using Replay = std::function<std::unique_ptr<FrameSource>(Nanoseconds from)>;

    virtual Abilities abilities() const = 0;
    /// Until a feed has reached its host, only `host` and `start` need be filled in: see recordingChanged().
    virtual const Recording& recording() const = 0;
    /// What to call its window, as plain text: the host, unless it has a better name.
    virtual QString title() const;
    /// Begins the delivery. Call it once. Signals come only from the event loop, so they may be connected until that
    /// runs.
    virtual void start() = 0;
    virtual Replay replay() const = 0;
    virtual Saver saver(bool commandLines) const;

    /// What was last requested.
    const Settings& settings() const { return settings_; }
    void request(const Settings& settings);
    /// Changes one part of the settings: `request(&Settings::interval, 1s)`.
    template <typename Part>
    void request(Part Settings::* part, const std::type_identity_t<Part>& value)
    {
        Settings changed = settings_;
        changed.*part = value;
        request(changed);
    }
    /// Puts a marker or an alert into the recording, at the present. Only a feed that can be steered does.
    virtual void mark(const QString& label, Event::Kind kind);
    /// Past this many bytes, the oldest part of the recording goes. Only for a live feed.
    virtual void setSizeCap(std::uint64_t sizeCap);
    /// What the list of kept recordings says of this one, also after a crash. Without Settings::commandLines, only the
    /// command's first word is stored. Only for a live feed.
    virtual void setNote(const RecordingNote& note);
    /// A live feed's recording is kept when the feed goes, and these are then applied. Without them, nothing is
    /// removed.
    virtual void setKeptLimits(const KeptLimits& limits);
    /// Before those who read a live recording back are waited for: they then give up on a stalled disk.
    virtual void shortenReadTimeout() {}
    /// The KeptRecording::path of its own recording. Empty if it has none, or none yet.
    virtual std::string spoolPath() const { return {}; }

    const Link& link() const { return link_; }
    /// Tries at once to restore a link that is down.
    virtual void reconnect();

signals:
    /// recording() is now known in full. It comes before the first frame, if at all, and `start` stays as it was.
    void recordingChanged();
    void linkChanged();
    /// In order of time, each frame once.
    void frameArrived(const loadline::FramePtr& frame);
    /// In place of a run of frames, which replay() can still give.
    void digestArrived(const loadline::Digest& digest);
    /// What came before `time` has gone from the recording.
    void droppedBefore(loadline::Nanoseconds time);
    void processListChanged(const loadline::ProcessListChanges& changes);
    void settingsChanged();
    void stateChanged(loadline::ui::Feed::State state);
    /// While it is `Loading`.
    void progressed(int percent);
    void storageChanged(const loadline::ui::Feed::Storage& storage);
    /// Something the user should know, as plain text. The feed goes on.
    void warning(const QString& message);
    /// What warning() said with this message is over.
    void recovered(const QString& message);
    /// No more frames will come; the message says why.
    void failed(const QString& message);

protected:
    explicit Feed(Settings settings, QObject* parent = nullptr);

    /// Passes changed settings on to whatever does the sampling.
    virtual void steer(const Settings& settings) = 0;
    void setLink(const Link& link);
    /// Takes settings that the host has made more exact, without passing them back to it.
    void adopt(const Settings& settings);

private:
    Settings settings_;
    Link link_;
};

} // namespace loadline::ui
