#pragma once

#include <QObject>

#include <optional>

class QAction;
class QActionGroup;

namespace loadline::ui {

/// Light or dark, for all windows: the user's choice, or else the desktop's.
class Appearance final : public QObject {
    Q_OBJECT

public:
    /// It lives as long as the application, whose palette it leaves alone until `restore()` or a choice.
    static Appearance& instance();

    /// Applies the stored choice.
    void restore();
    /// `dark` is none if the desktop has no preference.
    void setDesktopPreference(std::optional<bool> dark);
    /// System, Light and Dark.
    QList<QAction*> choices() const;

private:
    explicit Appearance(QObject* parent);
    std::optional<bool> wantsDark() const;
    void apply() const;

    QActionGroup* choices_;
    std::optional<bool> desktopPrefersDark_;
};

/// Gives the application its icon, style and colours, and follows the desktop from then on. Call it before any window.
void joinDesktop();

} // namespace loadline::ui
