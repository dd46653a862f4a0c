#pragma once

#include <QApplication>
#include <QDropEvent>
#include <QWidget>

namespace loadline::test {

inline void dropOn(QWidget& window, const QMimeData& data)
{
    // Qt 6.4 takes only a QPoint here, which Qt 6.12 deprecates.
    constexpr bool takesFractions = std::is_constructible_v<QDragEnterEvent, QPointF, Qt::DropActions, const QMimeData*,
                                                            Qt::MouseButtons, Qt::KeyboardModifiers>;
    const std::conditional_t<takesFractions, QPointF, QPoint> place(5, 5);
    QDragEnterEvent enter(place, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent drop(place, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&window, &enter);
    QApplication::sendEvent(&window, &drop);
}

} // namespace loadline::test
