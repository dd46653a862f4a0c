#pragma once

#include "core/model/entities.h"

#include <QWidget>

#include <map>

class QCheckBox;

namespace loadline::ui {

/// A tick box for each GPU. At least one stays ticked, because an empty choice means all of them.
class DeviceChoice final : public QWidget {
    Q_OBJECT

public:
    explicit DeviceChoice(QWidget* parent = nullptr);

    void present(const std::map<std::string, DeviceInfo>& devices);

signals:
    /// As for Settings::devices.
    void chosen(const std::vector<std::string>& devices);

private:
    void rebuild(const std::vector<DeviceInfo>& devices);
    std::vector<std::string> tickedDevices() const;
    void guardLastTick();
    void announce();

    std::vector<DeviceInfo> shown_; ///< By index.
    std::vector<QCheckBox*> boxes_; ///< One for each of `shown_`.
};

} // namespace loadline::ui
