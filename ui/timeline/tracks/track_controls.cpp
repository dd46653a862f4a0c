#include "ui/timeline/tracks/track_controls.h"

#include "ui/timeline/tracks/add_track_dialog.h"
#include "ui/timeline/tracks/track_stack.h"

#include <QAction>

namespace loadline::ui {

TrackControls::TrackControls(TrackStack& stack, QWidget* window)
    : QObject(window), add(new QAction(tr("&Add Track…"), this)), reset(new QAction(tr("Reset Trac&k Layout"), this))
{
    add->setObjectName("addTrack");
    add->setShortcut(tr("Ctrl+D"));
    add->setIconText(tr("Add Track…"));
    add->setToolTip(tr("Chart any metric, or bring back a hidden track (%1)")
                        .arg(add->shortcut().toString(QKeySequence::NativeText)));
    reset->setObjectName("resetTracks");
    stack.setTrackLayout(TrackLayout::load());

    connect(add, &QAction::triggered, &stack, [&stack] {
        auto* dialog = new AddTrackDialog(offersFor(stack), &stack);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &AddTrackDialog::chosen, &stack, &TrackStack::showTrack);
        dialog->open();
    });
    connect(reset, &QAction::triggered, &stack, [this, &stack] {
        stack.setTrackLayout({});
        unstored_.emplace();
        store();
    });
    connect(&stack, &TrackStack::addingRequested, add, &QAction::trigger);
    connect(&stack, &TrackStack::resetRequested, reset, &QAction::trigger);

    // A drag changes the layout with every move.
    timer_.setSingleShot(true);
    timer_.setInterval(std::chrono::milliseconds(500));
    connect(&timer_, &QTimer::timeout, this, &TrackControls::store);
    connect(&stack, &TrackStack::rearranged, this, [this, &stack] {
        unstored_ = stack.trackLayout();
        timer_.start();
    });
}

TrackControls::~TrackControls()
{
    store();
}

void TrackControls::store()
{
    if (const auto layout = std::exchange(unstored_, std::nullopt)) {
        layout->store();
    }
}

} // namespace loadline::ui
