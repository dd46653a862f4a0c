#include "ui/widgets/duration_box.h"

#include "ui/theme/text.h"

#include <QWheelEvent>

namespace loadline::ui {

DurationBox::DurationBox(std::initializer_list<Nanoseconds> choices, QWidget* parent) : QComboBox(parent)
{
    for (const Nanoseconds choice : choices) {
        addChoice(durationText(choice), choice);
    }
    setMaxVisibleItems(20);
    setFocusPolicy(Qt::StrongFocus);
    setSizeAdjustPolicy(AdjustToContents);
    connect(this, &QComboBox::currentIndexChanged, this, [this] { emit durationChanged(duration()); });
}

void DurationBox::addChoice(const QString& name, Nanoseconds duration)
{
    addItem(name, qint64{duration.count()});
}

void DurationBox::setDuration(Nanoseconds duration)
{
    int index = 0;
    while (index < count() && durationAt(index) < duration) {
        ++index;
    }
    if (index == count() || durationAt(index) != duration) {
        const QSignalBlocker blocker(this); // The old choice may move down, which is no change.
        insertItem(index, durationText(duration), qint64{duration.count()});
    }
    setCurrentIndex(index);
}

void DurationBox::showDuration(Nanoseconds duration)
{
    if (duration == passing_) {
        return;
    }
    const QSignalBlocker blocker(this);
    if (const auto old = std::exchange(passing_, std::nullopt)) {
        removeItem(findData(qint64{old->count()}));
    }
    if (findData(qint64{duration.count()}) < 0) {
        passing_ = duration;
    }
    setDuration(duration);
}

Nanoseconds DurationBox::durationAt(int index) const
{
    return Nanoseconds(itemData(index).toLongLong());
}

void DurationBox::wheelEvent(QWheelEvent* event)
{
    // A stray turn of the wheel should not change what is recorded.
    if (hasFocus()) {
        QComboBox::wheelEvent(event);
    } else {
        event->ignore();
    }
}

} // namespace loadline::ui
