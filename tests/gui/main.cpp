// Usage: loadline-gui-tests [CLASS [Qt Test's own arguments]]

#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"

#include <QApplication>
#include <QTest>

namespace loadline::test {

std::vector<TestClass>& testClasses()
{
    static std::vector<TestClass> classes;
    return classes;
}

} // namespace loadline::test

int main(int argc, char** argv)
{
    const loadline::test::ScratchTree home;
    for (const char* variable : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"}) {
        qputenv(variable, QByteArray::fromStdString(home.path("/") + variable));
    }
    qputenv("XDG_RUNTIME_DIR", QByteArray::fromStdString(home.path()));
    qputenv("DBUS_SESSION_BUS_ADDRESS", QByteArray::fromStdString("unix:path=" + home.path("/no-bus")));
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);

    QStringList arguments = QApplication::arguments();
    const QString only = arguments.size() > 1 && !arguments[1].startsWith('-') ? arguments.takeAt(1) : QString();
    int ran = 0;
    int failed = 0;
    for (const auto& testClass : loadline::test::testClasses()) {
        if (only.isEmpty() || QString(testClass.name).section("::", -1) == only) {
            failed += QTest::qExec(testClass.make().get(), arguments);
            ++ran;
        }
    }
    if (ran == 0) {
        qCritical("No test class matches \"%s\".", qUtf8Printable(only));
    }
    return ran > 0 && failed == 0 ? 0 : 1;
}
