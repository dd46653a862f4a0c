#include "ui/theme/icons.h"

#include <QFile>
#include <QGuiApplication>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QSvgRenderer>

// The linker drops a static library's resources unless they are named, and the macro works only outside namespaces.
static void linkIcons()
{
    Q_INIT_RESOURCE(icons);
}

namespace loadline::ui {
namespace {

QString pathOf(const QString& name)
{
    linkIcons();
    return QStringLiteral(":/icons/%1.svg").arg(name);
}

QPixmap rendered(const QString& path, const QSize& size)
{
    QPixmap pixmap(size);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    QSvgRenderer(path).render(&painter);
    painter.end();
    return pixmap;
}

/// Draws from the vectors at the size in device pixels, so that no scale factor blurs the icon.
class TintedIcon final : public QIconEngine {
public:
    explicit TintedIcon(QString path) : path_(std::move(path)) {}

    QIconEngine* clone() const override { return new TintedIcon(path_); }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        const QColor ink = QGuiApplication::palette().color(
            mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active,
            mode == QIcon::Selected ? QPalette::HighlightedText : QPalette::ButtonText);
        const int side = std::min(size.width(), size.height());
        const QString key = QStringLiteral("%1 %2 %3").arg(path_, ink.name(), QString::number(side));
        QPixmap tinted;
        if (side > 0 && !QPixmapCache::find(key, &tinted)) {
            tinted = rendered(path_, {side, side});
            QPainter painter(&tinted);
            painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
            painter.fillRect(tinted.rect(), ink);
            painter.end();
            QPixmapCache::insert(key, tinted);
        }
        return tinted;
    }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

private:
    QString path_;
};

} // namespace

QIcon applicationIcon()
{
    // Rendered here, because Qt's plugin for SVG icons is a package of its own on some systems.
    QIcon icon;
    for (const int side : {16, 32, 48, 128}) {
        icon.addPixmap(rendered(pathOf("org.loadline.Loadline"), {side, side}));
    }
    return icon;
}

QIcon symbolicIcon(const QString& name)
{
    const QString path = pathOf(name);
    return QFile::exists(path) ? QIcon(new TintedIcon(path)) : QIcon();
}

} // namespace loadline::ui
