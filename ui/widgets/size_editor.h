#pragma once

#include <QWidget>

class QComboBox;
class QSpinBox;

namespace loadline::ui {

/// A size on disk, in whole MiB or GiB.
class SizeEditor final : public QWidget {
    Q_OBJECT

public:
    /// In bytes, as all sizes here.
    SizeEditor(std::uint64_t max, const QString& accessibleName);

    std::uint64_t bytes() const;
    void setBytes(std::uint64_t bytes);

signals:
    void changed();

private:
    std::uint64_t unit() const;

    QSpinBox* amount_;
    QComboBox* unit_;
};

} // namespace loadline::ui
