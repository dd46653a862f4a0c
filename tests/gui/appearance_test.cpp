#include "ui/theme/appearance.h"

#include "tests/gui/live_feeds.h"
#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"
#include "ui/pages/sources/source_row.h"
#include "ui/settings/configuration.h"
#include "ui/shell/main_window.h"
#include "ui/theme/flat_fusion.h"
#include "ui/theme/icons.h"
#include "ui/theme/palettes.h"
#include "ui/theme/portal_scheme.h"
#include "ui/theme/theme.h"
#include "ui/widgets/banner.h"

#include <QApplication>
#include <QMenuBar>
#include <QProcess>
#include <QScopeGuard>
#include <QScrollBar>
#include <QTest>
#include <QToolTip>
#include <QtDBus/QDBusConnection>
#include <QtDBus/QDBusMessage>
#include <QtDBus/QDBusVariant>

#include <cmath>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;
using namespace std::chrono_literals;

namespace {

/// As WCAG 2 defines it.
double contrast(const QColor& a, const QColor& b)
{
    const auto luminance = [](const QColor& color) {
        const auto linear = [](double c) { return c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4); };
        return 0.05 + 0.2126 * linear(color.redF()) + 0.7152 * linear(color.greenF()) + 0.0722 * linear(color.blueF());
    };
    return std::max(luminance(a) / luminance(b), luminance(b) / luminance(a));
}

/// The widgets that show a colour of the other scheme.
QStringList leftBehind(const QWidget& window, bool dark)
{
    QStringList names;
    for (const QWidget* widget : window.findChildren<QWidget*>()) {
        const auto isLight = [widget](QPalette::ColorRole role) {
            return qGray(widget->palette().color(QPalette::Active, role).rgb()) > 127;
        };
        if (widget->isVisible() &&
            (isLight(QPalette::Window) == dark || isLight(QPalette::Base) == dark ||
             isLight(QPalette::WindowText) != dark || isLight(QPalette::Text) != dark ||
             contrast(widget->palette().color(QPalette::Active, QPalette::Highlight),
                      widget->palette().color(QPalette::Active, QPalette::HighlightedText)) < 4.5 ||
             (dark && isLight(QPalette::Highlight)))) {
            names << QStringLiteral("%1 in %2")
                         .arg(widget->metaObject()->className(), widget->parent()->metaObject()->className());
        }
    }
    return names;
}

double shareOfLightPixels(const QImage& image)
{
    int light = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            light += qGray(image.pixel(x, y)) > 127 ? 1 : 0;
        }
    }
    return static_cast<double>(light) / (image.width() * image.height());
}

} // namespace

/// Answers as xdg-desktop-portal does for a user who prefers dark.
class FakePortal : public QObject {
    Q_OBJECT
    Q_CLASSINFO("D-Bus Interface", "org.freedesktop.portal.Settings")

public slots:
    QDBusVariant Read(const QString& group, const QString& key)
    {
        const bool known = group == "org.freedesktop.appearance" && key == "color-scheme";
        return QDBusVariant(QVariant::fromValue(QDBusVariant(known ? 1U : 0U)));
    }

signals:
    void SettingChanged(const QString& /*group*/, const QString& /*key*/, const QDBusVariant& /*value*/);
};

class AppearanceTest : public QObject {
    Q_OBJECT

    static void choose(const MainWindow& window, Qt::Key mnemonic)
    {
        QTest::keyClick(window.windowHandle(), Qt::Key_V, Qt::AltModifier);
        QTRY_VERIFY(QApplication::activePopupWidget());
        const auto* view = QApplication::activePopupWidget();
        QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_E);
        while (QApplication::activePopupWidget() == view) { // Another entry may share the letter.
            const QAction* active = qobject_cast<const QMenu*>(view)->activeAction();
            QTest::keyClick(QApplication::activePopupWidget(), active->menu() ? Qt::Key_Right : Qt::Key_E);
        }
        QTest::keyClick(QApplication::activePopupWidget(), mnemonic);
    }

private slots:
    void cleanup()
    {
        Configuration().remove({});
        Appearance::instance().setDesktopPreference(std::nullopt);
        Appearance::instance().restore();
        QApplication::setPalette(QPalette());
    }

    void theWholeWindowFollowsTheMenu()
    {
        Appearance::instance().restore();
        const auto feed = startLiveFeed({.interval = 50ms});
        MainWindow window(*feed);
        window.findChild<QAction*>("sources")->setChecked(true);
        window.banner().post("Something went wrong.");
        window.showCommand("job", 1);
        window.show();
        QVERIFY(QTest::qWaitForWindowActive(&window));
        QTRY_VERIFY_WITH_TIMEOUT(window.findChild<SourceRow*>(), timeout);

        choose(window, Qt::Key_D);
        QTRY_COMPARE(leftBehind(window, true).join(", "), "");
        QTRY_VERIFY(shareOfLightPixels(window.grab().toImage()) < 0.1);
        QVERIFY(isDark(QToolTip::palette()));
        QCOMPARE(Configuration().value("appearance/scheme"), "dark");

        choose(window, Qt::Key_L);
        QTRY_COMPARE(leftBehind(window, false).join(", "), "");
        QTRY_VERIFY(shareOfLightPixels(window.grab().toImage()) > 0.9);
    }

    void aStoredChoiceBeatsTheDesktop_data()
    {
        QTest::addColumn<QVariant>("stored");
        QTest::addColumn<bool>("desktopIsDark");
        QTest::addColumn<bool>("dark");
        QTest::newRow("dark") << QVariant("dark") << false << true;
        QTest::newRow("light") << QVariant("light") << true << false;
        QTest::newRow("system") << QVariant("system") << true << true;
        QTest::newRow("unknown word") << QVariant("sepia") << true << true;
        QTest::newRow("wrong type") << QVariant(QRect(1, 2, 3, 4)) << false << false;
    }
    void aStoredChoiceBeatsTheDesktop()
    {
        QFETCH(const QVariant, stored);
        QFETCH(const bool, desktopIsDark);
        Configuration().setValue("appearance/scheme", stored);
        Appearance::instance().restore();
        Appearance::instance().setDesktopPreference(desktopIsDark);
        QTEST(Theme::current().dark, "dark");
    }

    void itFollowsThePortalOnAPrivateBus()
    {
        const ScratchTree folder;
        const QString address = "unix:path=" + QString::fromStdString(folder.path("/bus"));
        QFile rules(QString::fromStdString(folder.path("/bus.conf")));
        QVERIFY(rules.open(QFile::WriteOnly));
        rules.write("<busconfig><listen>" + address.toUtf8() + "</listen><policy context='default'><allow own='*'/>" +
                    "<allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>");
        rules.close();
        QProcess daemon;
        daemon.start("dbus-daemon", {"--config-file", rules.fileName(), "--nofork", "--print-address"});
        const auto stop = qScopeGuard([&daemon] {
            QDBusConnection::disconnectFromBus("fake");
            daemon.terminate();
            daemon.waitForFinished();
        });
        QVERIFY(daemon.waitForReadyRead(timeout));
        FakePortal portal;
        QDBusConnection bus = QDBusConnection::connectToBus(address, "fake");
        QVERIFY(bus.registerObject("/org/freedesktop/portal/desktop", &portal, QDBusConnection::ExportAllContents));
        QVERIFY(bus.registerService("org.freedesktop.portal.Desktop"));

        // The portal answers on this thread, so a call that waited for it would get nothing.
        const PortalScheme scheme(address);
        QList<std::optional<bool>> heard;
        connect(&scheme, &PortalScheme::changed, this, [&heard](std::optional<bool> dark) { heard << dark; });
        connect(&scheme, &PortalScheme::changed, &Appearance::instance(), &Appearance::setDesktopPreference);
        QTRY_VERIFY_WITH_TIMEOUT(Theme::current().dark, timeout);

        emit portal.SettingChanged("org.freedesktop.appearance", "contrast", QDBusVariant(1U));
        emit portal.SettingChanged("org.freedesktop.appearance", "color-scheme", QDBusVariant(2U));
        emit portal.SettingChanged("org.freedesktop.appearance", "color-scheme", QDBusVariant(0U));
        QTRY_VERIFY_WITH_TIMEOUT(!heard.back().has_value(), timeout);
        QVERIFY((heard == QList<std::optional<bool>>{true, false, std::nullopt}));
        QVERIFY(!Theme::current().dark);
    }

    void textIsReadableOnBothPalettes()
    {
        for (const bool dark : {false, true}) {
            const QPalette palette = ownPalette(dark);
            QApplication::setPalette(palette);
            const Theme theme = Theme::current();
            for (const QColor& ink : {theme.text, theme.dimText, theme.warning, palette.link().color()}) {
                QVERIFY2(contrast(ink, theme.background) >= 4.5, qPrintable(ink.name()));
            }
            QVERIFY(contrast(palette.highlightedText().color(), palette.highlight().color()) >= 4.5);
            QVERIFY(contrast(palette.buttonText().color(), palette.button().color()) >= 4.5);
        }
    }

    void aFlatScrollBarPagesAndDragsOverItsWholeLength()
    {
        FlatFusion style;
        QScrollBar bar(Qt::Vertical);
        bar.setStyle(&style);
        bar.setRange(0, 300);
        bar.setPageStep(100);
        bar.resize(14, 400);
        bar.show();
        QVERIFY(QTest::qWaitForWindowExposed(&bar));
        QTest::mouseClick(bar.windowHandle(), Qt::LeftButton, {}, {7, 398});
        QCOMPARE(bar.value(), 100);
        QTest::mousePress(bar.windowHandle(), Qt::LeftButton, {}, {7, 150});
        QTest::mouseMove(bar.windowHandle(), {7, 300});
        QTest::mouseRelease(bar.windowHandle(), Qt::LeftButton, {}, {7, 300});
        QCOMPARE(bar.value(), 250);
    }

    void iconsTakeThePalettesColourAtEveryScale()
    {
        const QIcon icon = symbolicIcon("pause");
        for (const bool dark : {false, true}) {
            QApplication::setPalette(ownPalette(dark));
            for (const double scale : {1.0, 1.5, 2.0}) {
                const QImage image = icon.pixmap({16, 16}, scale).toImage();
                QCOMPARE(image.width(), qRound(16 * scale));
                QCOMPARE(image.pixelColor(QPoint(5, 8) * scale), ownPalette(dark).buttonText().color());
                QCOMPARE(image.pixelColor(QPoint(8, 8) * scale).alpha(), 0);
            }
        }
        QVERIFY(symbolicIcon("unknown").isNull());
        QCOMPARE(applicationIcon().pixmap(48).toImage().pixelColor(24, 24).alpha(), 255);
    }
};

LOADLINE_REGISTER_TEST(AppearanceTest)
#include "appearance_test.moc"
