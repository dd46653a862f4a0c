#include "tests/gui/registry.h"
#include "ui/theme/text.h"

#include <QTest>
#include <QTextLayout>

using namespace loadline;

class TextTest : public QObject {
    Q_OBJECT

    /// Whether Qt draws the words from left to right in the order given.
    static bool drawnInOrder(const QString& text, const QStringList& words)
    {
        QTextLayout layout(text);
        layout.beginLayout();
        const QTextLine line = layout.createLine();
        layout.endLayout();
        return std::ranges::is_sorted(
            words, {}, [&](const QString& word) { return line.cursorToX(static_cast<int>(text.indexOf(word)) + 1); });
    }

private slots:
    void aNameDoesNotReorderTheFiguresAfterIt_data()
    {
        QTest::addColumn<QString>("name");
        QTest::newRow("Hebrew") << QString("אימון");
        QTest::newRow("Arabic") << QString("job تدريب");
        QTest::newRow("override") << QString("job") + QChar(0x202E) + "abc";
    }

    void aNameDoesNotReorderTheFiguresAfterIt()
    {
        QFETCH(QString, name);
        const QStringList words{name.left(3), "451", "789"};
        QVERIFY(!drawnInOrder(name + " 451 789", words));
        QVERIFY(drawnInOrder(ui::displayText(name.toStdString()) + " 451 789", words));
    }

    void aPhasesArrowPointsAtItsEnd() { QVERIFY(drawnInOrder(ui::displayText("טעינה → אימון"), {"טעינה", "אימון"})); }

    void aCopiedCommandKeepsItsLinesAndNoEscapes()
    {
        QCOMPARE(ui::displayLines(QString("a\nb\033[201~") + QChar(0x202E)), "a\nb\\x1b[201~\\u202e");
    }
};

LOADLINE_REGISTER_TEST(TextTest)
#include "text_test.moc"
