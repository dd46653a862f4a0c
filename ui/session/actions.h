#pragma once

#include <QCoreApplication>

class QAction;

namespace loadline::ui {

/// `name` is its object name and that of its icon. With a `purpose`, its tooltip is that and the keys.
QAction* makeAction(QObject& parent, const char* name, const QString& text, const QString& keys = {},
                    const QString& purpose = {});

/// The actions that one part of a window offers and another carries out. Those of one part alone belong to that part.
class Actions {
    Q_DECLARE_TR_FUNCTIONS(Actions)

public:
    /// Without `live`, those that need a live recording are hidden.
    Actions(QObject& parent, bool live);

    QAction* const save;
    QAction* const exportData;
    QAction* const exportPicture;
    QAction* const editDramPeak;

    QAction* const pause;
    QAction* const goLive;
    QAction* const zoomIn;
    QAction* const zoomOut;
    QAction* const zoomToSelection;
    QAction* const fitAll;
    QAction* const previousMarker;
    QAction* const nextMarker;
    QAction* const clockTime;

    QAction* const watch;
    QAction* const processList;
    QAction* const sources;
};

} // namespace loadline::ui
