#include "ui/pages/sources/device_choice.h"

#include "ui/pages/sources/source_row.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>

namespace loadline::ui {

DeviceChoice::DeviceChoice(QWidget* parent) : QWidget(parent)
{
    flushColumn(this, 2);
}

void DeviceChoice::present(const std::map<std::string, DeviceInfo>& devices)
{
    std::vector<DeviceInfo> byIndex;
    byIndex.reserve(devices.size());
    for (const auto& [id, device] : devices) {
        if (!devices.contains(device.parent)) { // Parts are chosen with their GPU.
            byIndex.push_back(device);
        }
    }
    std::ranges::stable_sort(byIndex, {}, &DeviceInfo::index);
    if (byIndex == shown_) {
        return;
    }
    const auto sameButForChoice = [](DeviceInfo a, const DeviceInfo& b) {
        a.chosen = b.chosen;
        return a == b;
    };
    if (!std::ranges::equal(byIndex, shown_, sameButForChoice)) {
        rebuild(byIndex);
    }
    shown_ = std::move(byIndex);
    for (std::size_t i = 0; i < shown_.size(); ++i) {
        boxes_[i]->setChecked(shown_[i].chosen);
    }
    guardLastTick();
}

void DeviceChoice::rebuild(const std::vector<DeviceInfo>& devices)
{
    qDeleteAll(findChildren<QWidget*>(Qt::FindDirectChildrenOnly));
    boxes_.clear();
    for (const DeviceInfo& device : devices) {
        auto* box = new QCheckBox(tr("GPU %1").arg(device.index));
        box->setObjectName("device:" + displayText(device.id));
        connect(box, &QCheckBox::clicked, this, &DeviceChoice::announce);
        boxes_.push_back(box);

        QStringList facts{displayText(device.name), displayText(device.driver), displayText(device.pciAddress)};
        facts.removeAll(QString());
        QLabel* label = wrappingLabel(facts.join(u'\n'));
        label->setToolTip(plainToolTip(displayText(device.id)));
        label->setFont(smallFont());
        label->setContentsMargins(textIndentOf(*box), 0, 0, 8);
        followTheme(*label, QPalette::WindowText, &Theme::dimText);
        layout()->addWidget(box);
        layout()->addWidget(label);
    }
}

std::vector<std::string> DeviceChoice::tickedDevices() const
{
    std::vector<std::string> ids;
    for (std::size_t i = 0; i < shown_.size(); ++i) {
        if (boxes_[i]->isChecked()) {
            ids.push_back(shown_[i].id);
        }
    }
    return ids;
}

void DeviceChoice::guardLastTick()
{
    const bool onlyOne = tickedDevices().size() == 1;
    for (QCheckBox* box : boxes_) {
        box->setEnabled(!(onlyOne && box->isChecked()));
        box->setToolTip(box->isEnabled() ? QString() : tr("To read no GPU at all, switch its source off."));
    }
}

void DeviceChoice::announce()
{
    guardLastTick();
    const std::vector<std::string> ids = tickedDevices();
    emit chosen(ids.size() == shown_.size() ? std::vector<std::string>() : ids);
}

} // namespace loadline::ui
