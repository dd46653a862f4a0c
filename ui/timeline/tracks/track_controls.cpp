#include "ui/timeline/tracks/track_controls.h"

#include "ui/session/actions.h"
#include "ui/timeline/tracks/add_track_dialog.h"
#include "ui/timeline/tracks/track_stack.h"

#include <QAction>

namespace loadline::ui {
namespace {

void askForTrack(TrackStack& stack)
{
    auto* dialog = new AddTrackDialog(offersFor(stack.model()), &stack);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    QObject::connect(dialog, &AddTrackDialog::chosen, &stack.model(), &TrackModel::showTrack);
    dialog->open();
}

} // namespace

TrackControls::TrackControls(TrackStack& stack, QObject* parent)
    : QObject(parent),
      add(makeAction(*this, "addTrack", tr("&Add Track…"), tr("Ctrl+D"),
                     tr("Chart any metric, or bring back a hidden track"))),
      reset(makeAction(*this, "resetTracks", tr("Reset Trac&k Layout"))),
      current_(&stack)
{
    add->setIconText(tr("Add Track…"));
    connect(add, &QAction::triggered, this, [this] { askForTrack(*current_); });
    connect(reset, &QAction::triggered, this, [this] { resetLayout(*current_); });
    timer_.setSingleShot(true); // A drag changes the layout with every move.
    timer_.setInterval(std::chrono::milliseconds(500));
    connect(&timer_, &QTimer::timeout, this, &TrackControls::store);
    attach(stack);
}

TrackControls::~TrackControls()
{
    store();
}

void TrackControls::attach(TrackStack& stack)
{
    stack.model().setTrackLayout(TrackLayout::load());
    connect(&stack, &TrackStack::addingRequested, this, [&stack] { askForTrack(stack); });
    connect(&stack, &TrackStack::resetRequested, this, [this, &stack] { resetLayout(stack); });
    connect(&stack.model(), &TrackModel::layoutEdited, this, [this, &stack] {
        unstored_ = stack.model().trackLayout();
        timer_.start();
    });
}

void TrackControls::resetLayout(TrackStack& stack)
{
    stack.model().setTrackLayout({});
    unstored_.emplace();
    store();
}

void TrackControls::store()
{
    if (const auto layout = std::exchange(unstored_, std::nullopt)) {
        layout->store();
    }
}

} // namespace loadline::ui
