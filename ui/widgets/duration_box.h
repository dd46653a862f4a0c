#pragma once

#include "core/model/time.h"

#include <QComboBox>

#include <optional>

namespace loadline::ui {

/// A choice among lengths of time.
class DurationBox final : public QComboBox {
    Q_OBJECT

public:
    /// `choices` are in rising order.
    DurationBox(std::initializer_list<Nanoseconds> choices, QWidget* parent = nullptr);

    /// Appends a choice with a name of its own.
    void addChoice(const QString& name, Nanoseconds duration);
    Nanoseconds duration() const { return durationAt(currentIndex()); }
    /// One that is not among the choices joins them.
    void setDuration(Nanoseconds duration);
    /// Shows a duration that was set elsewhere, with no signal. One that is not among the choices stays only until
    /// the next.
    void showDuration(Nanoseconds duration);

signals:
    void durationChanged(loadline::Nanoseconds duration);

protected:
    void wheelEvent(QWheelEvent* event) override;

private:
    Nanoseconds durationAt(int index) const;

    std::optional<Nanoseconds> passing_;
};

} // namespace loadline::ui
