#pragma once

#include <QObject>

class QAction;
class QComboBox;
class QMenu;
class QToolBar;

namespace loadline::ui {

class Host;
class Session;

/// The commands on a window's hosts: a submenu, the menu of each heading, and a chooser on the toolbar. A window of
/// one host without a link shows none of them.
class HostControls final : public QObject {
    Q_OBJECT

public:
    /// It becomes a child of `toolbar`. `session` must be there for as long as the user can reach it.
    HostControls(Session& session, QToolBar& toolbar);

    /// For the View menu.
    QAction* menuAction() const;
    void showMenu(Host& host, const QPoint& position);

signals:
    /// The user has made it the current one from outside the timeline.
    void chosen();
    /// The user has confirmed it.
    void removalRequested(loadline::ui::Host& host);

private:
    void fillMenu();
    void watchLink(const Host& host) const;
    void setAllUnfolded(bool unfolded) const;
    void refresh();
    void refreshChooser();
    void choose(std::ptrdiff_t number);
    std::ptrdiff_t currentNumber() const;
    bool isRemovable(const Host& host) const;
    void confirmRemoval(Host& host);

    Session& session_;
    QToolBar& toolbar_;
    QMenu* menu_;
    QList<QAction*> forSeveral_;
    QAction* reconnect_ = nullptr;
    QAction* remove_ = nullptr;
    QComboBox* chooser_ = nullptr; ///< It comes with the second host.
    QAction* chooserAction_ = nullptr;
};

} // namespace loadline::ui
