#include "ui/theme/appearance.h"

#include "ui/settings/configuration.h"
#include "ui/theme/flat_fusion.h"
#include "ui/theme/icons.h"
#include "ui/theme/palettes.h"
#include "ui/theme/portal_scheme.h"

#include <QActionGroup>
#include <QApplication>
#include <QPointer>
#include <QStyle>
#include <QStyleHints>
#include <QToolTip>

namespace loadline::ui {
namespace {

constexpr auto schemeKey = "appearance/scheme";

/// Where the desktop supplies no colours, Qt falls back on the style's.
bool comesFromDesktop(const QPalette& palette)
{
    return palette.window().color() != QApplication::style()->standardPalette().window().color();
}

} // namespace

Appearance& Appearance::instance()
{
    static QPointer<Appearance> only;
    if (!only) {
        only = new Appearance(qApp);
    }
    return *only;
}

Appearance::Appearance(QObject* parent) : QObject(parent), choices_(new QActionGroup(this))
{
    const auto add = [this](const QString& text, const QString& scheme) {
        QAction* action = choices_->addAction(text);
        action->setObjectName(scheme + "Appearance");
        action->setData(scheme);
        action->setCheckable(true);
        return action;
    };
    add(tr("&System"), "system")->setChecked(true);
    add(tr("&Light"), "light");
    add(tr("&Dark"), "dark");
    connect(choices_, &QActionGroup::triggered, this, [this](const QAction* chosen) {
        Configuration().setValue(schemeKey, chosen->data());
        apply();
    });
#if QT_VERSION >= QT_VERSION_CHECK(6, 5, 0)
    // Queued, because Qt changes its own palette after the signal.
    connect(QGuiApplication::styleHints(), &QStyleHints::colorSchemeChanged, this, &Appearance::apply,
            Qt::QueuedConnection);
#endif
}

void Appearance::restore()
{
    const QString stored = Configuration().value(schemeKey).toString();
    const QList<QAction*> actions = choices();
    actions.front()->setChecked(true);
    for (QAction* action : actions) {
        if (action->data() == stored) {
            action->setChecked(true);
        }
    }
    apply();
}

void Appearance::setDesktopPreference(std::optional<bool> dark)
{
    if (std::exchange(desktopPrefersDark_, dark) != dark) {
        apply();
    }
}

QList<QAction*> Appearance::choices() const
{
    return choices_->actions();
}

std::optional<bool> Appearance::wantsDark() const
{
    if (const QString chosen = choices_->checkedAction()->data().toString(); chosen != "system") {
        return chosen == "dark";
    }
#if QT_VERSION >= QT_VERSION_CHECK(6, 5, 0)
    if (const auto hint = QGuiApplication::styleHints()->colorScheme();
        !desktopPrefersDark_.has_value() && hint != Qt::ColorScheme::Unknown) {
        return hint == Qt::ColorScheme::Dark;
    }
#endif
    return desktopPrefersDark_;
}

void Appearance::apply() const
{
    QApplication::setPalette(QPalette()); // With no role set, this brings back the desktop's colours.
    const QPalette desktop = QApplication::palette();
    const bool dark = wantsDark().value_or(isDark(desktop));
    if (dark != isDark(desktop) || !comesFromDesktop(desktop)) {
        QApplication::setPalette(ownPalette(dark));
    }
    QToolTip::setPalette(QApplication::palette());
}

void joinDesktop()
{
    // A Wayland compositor takes the window's name and icon from this entry.
    QGuiApplication::setDesktopFileName(QStringLiteral("org.loadline.Loadline"));
    QGuiApplication::setWindowIcon(applicationIcon());
    if (QApplication::style()->name() == "fusion") {
        QApplication::setStyle(new FlatFusion);
    }
    Appearance& appearance = Appearance::instance();
    appearance.restore();
    QObject::connect(new PortalScheme(PortalScheme::sessionBusAddress(), &appearance), &PortalScheme::changed,
                     &appearance, &Appearance::setDesktopPreference);
}

} // namespace loadline::ui
