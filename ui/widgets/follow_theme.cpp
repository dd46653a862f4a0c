#include "ui/widgets/follow_theme.h"

#include "ui/widgets/labels.h"

#include <QEvent>
#include <QWidget>

namespace loadline::ui {
namespace {

class ThemeFollower final : public QObject {
public:
    ThemeFollower(QWidget& widget, QPalette::ColorRole role, std::function<QColor(const Theme&)> pick)
        : QObject(&widget), widget_(widget), role_(role), pick_(std::move(pick))
    {
        apply();
        widget.installEventFilter(this);
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override
    {
        if (event->type() == QEvent::PaletteChange) {
            apply();
        }
        return false;
    }

private:
    void apply()
    {
        if (const QColor color = pick_(Theme::current()); std::exchange(applied_, color) != color) {
            setColor(widget_, role_, color);
        }
    }

    QWidget& widget_;
    QPalette::ColorRole role_;
    std::function<QColor(const Theme&)> pick_;
    QColor applied_;
};

} // namespace

void followTheme(QWidget& widget, QPalette::ColorRole role, std::function<QColor(const Theme&)> pick)
{
    const QString name = QStringLiteral("themeFollower%1").arg(static_cast<int>(role));
    delete widget.findChild<QObject*>(name, Qt::FindDirectChildrenOnly);
    (new ThemeFollower(widget, role, std::move(pick)))->setObjectName(name);
}

} // namespace loadline::ui
