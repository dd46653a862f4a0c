#pragma once

#include "ui/pages/page.h"

#include <QSet>

class QStackedWidget;
class QTabBar;

namespace loadline::ui {

/// The window's right column: pages under tabs. It is hidden until one of their actions is checked.
class SidePane final : public QWidget {
    Q_OBJECT

public:
    /// Takes over `pages`.
    explicit SidePane(QList<Page*> pages);

    /// That of the widest page, so that changing tabs leaves the plots where they are.
    QSize sizeHint() const override;

private:
    void follow(int number, bool checked);
    void offer(const Page& page) const;

    QTabBar* tabs_;
    QStackedWidget* stack_;
    QList<Page*> pages_;
    QSet<const Page*> closedByUser_;
};

} // namespace loadline::ui
