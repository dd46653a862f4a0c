// Usage: loadline-gui-tests --list | [CLASS[::FUNCTION]] [Qt Test's own arguments]

#include "core/formats/capture/spool.h"
#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"

#include <QApplication>
#include <QMetaMethod>
#include <QTest>

#include <cstdio>

namespace loadline::test {

std::vector<TestClass>& testClasses()
{
    static std::vector<TestClass> classes;
    return classes;
}

namespace {

/// Prints the slots that Qt Test would run, for tests/Discover.cmake.
void listFunctions(const QMetaObject& type)
{
    static const QByteArrayList fixtures{"initTestCase", "cleanupTestCase", "init", "cleanup"};
    for (int index = type.methodOffset(); index < type.methodCount(); ++index) {
        const QByteArray name = type.method(index).name();
        if (!fixtures.contains(name) && !name.endsWith("_data")) {
            std::printf("test: %s::%s\n", type.className(), name.constData());
        }
    }
}

} // namespace
} // namespace loadline::test

int main(int argc, char** argv)
{
    if (argc == 2 && qstrcmp(argv[1], "--list") == 0) {
        for (const auto& testClass : loadline::test::testClasses()) {
            loadline::test::listFunctions(*testClass.type);
        }
        return 0;
    }

    const loadline::test::ScratchTree home;
    for (const char* variable : {"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"}) {
        qputenv(variable, QByteArray::fromStdString(home.path("/") + variable));
    }
    qputenv("XDG_RUNTIME_DIR", QByteArray::fromStdString(home.path()));
    qputenv("DBUS_SESSION_BUS_ADDRESS", QByteArray::fromStdString("unix:path=" + home.path("/no-bus")));
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qputenv("QTEST_DISABLE_STACK_DUMP", "1"); // After a crash, Qt Test can hang in the debugger that it starts.
    const QApplication application(argc, argv);

    QStringList arguments = QApplication::arguments();
    const QString chosen = arguments.size() > 1 && !arguments[1].startsWith('-') ? arguments.takeAt(1) : QString();
    const QString only = chosen.section("::", 0, 0);
    if (chosen != only) {
        arguments << chosen.section("::", 1);
    }
    int ran = 0;
    int failed = 0;
    for (const auto& testClass : loadline::test::testClasses()) {
        if (only.isEmpty() || only == testClass.type->className()) {
            failed += QTest::qExec(testClass.make().get(), arguments);
            ++ran;
        }
    }
    loadline::Spool::closeAll();
    if (ran == 0) {
        qCritical("No test class matches \"%s\".", qUtf8Printable(only));
    }
    return ran > 0 && failed == 0 ? 0 : 1;
}
