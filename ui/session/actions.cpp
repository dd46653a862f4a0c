#include "ui/session/actions.h"

#include <QAction>

namespace loadline::ui {

QAction* makeAction(QObject& parent, const char* name, const QString& text, const QString& keys, const QString& purpose)
{
    auto* action = new QAction(text, &parent);
    action->setObjectName(name);
    action->setShortcut(keys);
    if (!purpose.isEmpty()) {
        const QString shown = action->shortcut().toString(QKeySequence::NativeText);
        action->setToolTip(keys.isEmpty() ? purpose : Actions::tr("%1 (%2)").arg(purpose, shown));
    }
    return action;
}

Actions::Actions(QObject& parent, bool live)
    : save(makeAction(parent, "save", tr("&Save Capture…"), tr("Ctrl+S"),
                      tr("Write the whole recording to a file that Loadline opens again"))),
      exportData(makeAction(parent, "exportData", tr("&Export Data…"), tr("Ctrl+Shift+E"),
                            tr("Write readings as CSV, a Perfetto trace or a capture"))),
      exportPicture(makeAction(parent, "exportPicture", tr("Export C&harts…"), tr("Ctrl+Shift+P"),
                               tr("Save the charts in view as PNG, SVG or PDF"))),
      editDramPeak(makeAction(parent, "editDramPeak", tr("Set Peak…"))),
      pause(makeAction(parent, "pause", tr("&Pause"), tr("Ctrl+P"), tr("Freeze the charts while recording goes on"))),
      goLive(makeAction(parent, "goLive", tr("Back to &Live"), tr("Ctrl+L"), tr("Follow the newest readings again"))),
      zoomIn(makeAction(parent, "zoomIn", tr("Zoom &In"), tr("Ctrl++"), tr("Show half as much time"))),
      zoomOut(makeAction(parent, "zoomOut", tr("Zoom &Out"), tr("Ctrl+-"), tr("Show twice as much time"))),
      zoomToSelection(makeAction(parent, "zoomToSelection", tr("Zoom to &Selection"), tr("Ctrl+Shift+F"),
                                 tr("Fill the view with the selection"))),
      fitAll(makeAction(parent, "fitAll", tr("&Fit All"), tr("Ctrl+0"), tr("Show the whole recording"))),
      previousMarker(makeAction(parent, "previousMarker", tr("Pre&vious Marker"), tr("Alt+Left"))),
      nextMarker(makeAction(parent, "nextMarker", tr("&Next Marker"), tr("Alt+Right"))),
      clockTime(makeAction(parent, "clockTime", tr("Cloc&k Time"), tr("Ctrl+K"))),
      watch(makeAction(parent, "watch", tr("&Watch a Process…"), tr("Ctrl+F"), tr("Find a process to watch"))),
      processList(makeAction(parent, "processList", tr("P&rocess List"), tr("F9"))),
      sources(makeAction(parent, "sources", tr("&Sources"), tr("Ctrl+I"),
                         tr("See what can be measured here, and choose sources and GPUs")))
{
    save->setIconText(tr("Save…"));
    exportData->setIconText(tr("Export Data…"));
    watch->setIconText(tr("Watch…"));
    zoomIn->setShortcuts({zoomIn->shortcut(), tr("Ctrl+=")});
    zoomToSelection->setEnabled(false);
    goLive->setVisible(false);
    for (QAction* action : {pause, clockTime, processList}) {
        action->setCheckable(true);
    }
    for (QAction* action : {pause, watch, processList}) {
        action->setVisible(live);
    }
    QObject::connect(pause, &QAction::toggled, goLive, &QAction::setVisible);
    QObject::connect(goLive, &QAction::triggered, pause, &QAction::toggle);
}

} // namespace loadline::ui
