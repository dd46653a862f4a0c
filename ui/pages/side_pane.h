#pragma once

#include <QWidget>

class QStackedWidget;
class QTabBar;

namespace loadline::ui {

/// The window's right column: pages under tabs. It is hidden until one of their actions is checked.
class SidePane final : public QWidget {
    Q_OBJECT

public:
    explicit SidePane(QWidget* parent = nullptr);

    /// Takes over `page`. `toggle` names its tab, and is checked exactly while the page is shown.
    void addPage(QWidget* page, QAction* toggle);
    /// Puts `page` and `toggle` in the place of `before` and its toggle. `before` is left hidden.
    void replacePage(QWidget* before, QWidget* page, QAction* toggle);

    /// That of the widest page, so that changing tabs leaves the plots where they are.
    QSize sizeHint() const override;

signals:
    /// By its button or its action, while `page` was in front.
    void closed(QWidget* page);

private:
    void follow(int page, bool checked);

    QTabBar* tabs_;
    QStackedWidget* pages_;
    QList<QAction*> toggles_;
};

} // namespace loadline::ui
