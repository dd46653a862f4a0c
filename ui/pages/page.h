#pragma once

#include <QAction>
#include <QWidget>

namespace loadline::ui {

/// One page of the side pane. It is made from the session, shows the current host, and has a line in registry.cpp.
class Page : public QWidget {
    Q_OBJECT

public:
    /// Where the window offers the page and its actions.
    struct Placement {
        QList<QAction*> fileMenu;
        QList<QAction*> viewMenu;
        QList<QAction*> toolbar;
        bool firstTab = false;
        bool staysInFront = true; ///< When another page says wanted().
        bool reopens = false;     ///< In the next window, if it was open when the last one closed.
    };

    /// Names its tab, and is checked exactly while the page is shown.
    QAction* const toggle;

    virtual Placement placement() const { return {.viewMenu = {toggle}}; }
    QSize sizeHint() const override { return minimumSizeHint(); } ///< What it shows must not move the pane's edge.

signals:
    /// It has something new to show. It is opened, unless the user has closed it.
    void wanted();

protected:
    explicit Page(QAction* action) : toggle(action) { toggle->setCheckable(true); }
};

} // namespace loadline::ui
