#include "ui/theme/names.h"

#include "ui/theme/text.h"

#include <QCoreApplication>

namespace loadline::ui {
namespace {

struct Names {
    Q_DECLARE_TR_FUNCTIONS(Names)
};

} // namespace

QString deviceNumber(const Directory& directory, const DeviceInfo& device)
{
    const DeviceInfo* parent = directory.device(device.parent);
    return (parent != nullptr ? QString::number(parent->index) + u'.' : QString()) + QString::number(device.index);
}

bool isCgroupPath(std::string_view part)
{
    return part.starts_with('/');
}

QString partName(std::string_view part)
{
    return isCgroupPath(part) ? displayText(part) : displayText(part).replace(u'-', u' ').replace(u'_', u' ');
}

QString namelessLabel()
{
    return Names::tr("not visible here");
}

QString whyNameless()
{
    return Names::tr("The GPU's driver gave this PID, but no process that can be seen from here is known to be the "
                     "same.\nIt is in another PID namespace, such as outside this container, or /proc hides it.");
}

} // namespace loadline::ui
