#include "core/platform/files/job_log.h"
#include "tests/gui/registry.h"
#include "tests/support/scratch_tree.h"
#include "ui/dialogs/launch/launch_request.h"
#include "ui/dialogs/launch/recent_launches.h"
#include "ui/widgets/log_view.h"

#include <QDir>
#include <QProcess>
#include <QScrollBar>
#include <QTest>

using namespace loadline;
using namespace loadline::test;
using namespace loadline::ui;

namespace {

QStringList listOf(const std::vector<std::string>& texts)
{
    QStringList list;
    for (const std::string& text : texts) {
        list << QString::fromStdString(text);
    }
    return list;
}

/// A file, and a view that follows it.
struct FollowedFile {
    ScratchTree tree;
    JobLog log{tree.path(), "job"};
    QFile file{QString::fromStdString(log.path())};
    LogView view{file.fileName()};

    void append(const QByteArray& bytes)
    {
        QVERIFY(file.open(QFile::Append));
        file.write(bytes);
        file.close();
        view.catchUp(std::chrono::minutes(1));
    }
};

} // namespace

class LaunchTextTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { RecentLaunches::removeFile(); }

    void wordsAreThoseThatAShellMakes_data()
    {
        QTest::addColumn<QString>("text");
        for (const char* text : {"a  b\tc", "'a b' \"c d\" e\\ f", "'' a\"\"b", "\"a\\\"b\\\\c\\d\\$e\" '\\$x | *'",
                                 "a \\\n  b\\\nc\n", "~ ~/x a~ '~/y'", "--lr=1e-3 a#b 5$ %1 X=1"}) {
            QTest::newRow(text) << QString(text);
        }
    }

    void wordsAreThoseThatAShellMakes()
    {
        QFETCH(QString, text);
        QProcess shell;
        shell.start("sh", {"-c", "printf '%s\\001' job " + text});
        QVERIFY(shell.waitForFinished());
        QCOMPARE(listOf(interpret({"job " + text}).words), QString(shell.readAll()).chopped(1).split(u'\1'));
    }

    void whatOnlyAShellCouldDoIsRefused_data()
    {
        QTest::addColumn<QString>("text");
        QTest::addColumn<int>("position");
        for (const char* text : {"job | b", "job > b", "job && b", "job ; b", "job $HOME", "job\"$(b)\"", "job `b`",
                                 "job *.png", "job # b", "job 'b", "job \"b", "job \\", "job \nb"}) {
            QTest::newRow(text) << QString(text) << 4;
        }
    }

    void whatOnlyAShellCouldDoIsRefused()
    {
        QFETCH(QString, text);
        try {
            interpret({text});
            QFAIL("It was accepted.");
        } catch (const BadRequest& problem) {
            QTEST(problem.position, "position");
        }
    }

    void theEnvironmentTakesLinesAsPeoplePasteThem()
    {
        const auto command =
            interpret({"A='x y' job", "~", "# note\n\nexport A=1\nB=\"b c\"\n C='$c' \nD=~/d\nE=\nF=a=b c"});
        QCOMPARE(listOf(command.variables),
                 QStringList({"A=1", "B=b c", "C=$c", "D=" + QDir::homePath() + "/d", "E=", "F=a=b c", "A=x y"}));
        QCOMPARE(listOf(command.words), QStringList{"job"});
        for (const char* line : {"A", "=1", "1A=1", "A B=1", "A='", "PATH=$PATH:/x"}) {
            QVERIFY_THROWS_EXCEPTION(BadRequest, interpret({"job", "", line}));
        }
    }

    void outputLooksAsInATerminal_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("shown");
        const auto row = [](const char* name, const QByteArray& bytes, const QString& shown) {
            QTest::newRow(name) << bytes << shown;
        };
        row("bar", "go\r\n 10 %\r 55 %\r100 %\ndone", "go\n100 %\ndone");
        row("erase", "a long line\r\033[Kshort", "short");
        row("two bars", "outer 1\n\rinner 1\033[A\router 2\n\rinner 2\033[A", "outer 2\ninner 2");
        row("colours", "\033[1;38;5;9mred\033(B\033[0m\033[?25l", "red");
        row("title and link", "\033]0;title\aa\033]8;;file:///x\033\\b", "ab");
        row("direction override",
            "a\xE2\x80\xAE"
            "12\xE2\x80\xAC",
            "a12");
        row("broken sequence", "\033]0;never ends\nnext", "\nnext");
        row("markup", "<b>x</b> &amp;\a", "<b>x</b> &amp;");
        row("tab and backspace", "a\tbc\bd", "a       bd");
        row("UTF-8", "█é😀\xff.", "█é😀\uFFFD.");
    }

    void outputLooksAsInATerminal()
    {
        QFETCH(QByteArray, bytes);
        FollowedFile atOnce;
        atOnce.append(bytes);
        QTEST(atOnce.view.toPlainText(), "shown");
        FollowedFile byteByByte;
        for (const char byte : bytes) {
            byteByByte.append({1, byte});
        }
        QTEST(byteByByte.view.toPlainText(), "shown");
    }

    void aFloodKeepsItsEndAndSaysWhatIsMissing()
    {
        FollowedFile followed;
        for (int burst = 0; burst < 7; ++burst) {
            followed.append(QByteArray("y\n").repeated(500'000) + "end\n");
        }
        QCOMPARE(followed.view.blockCount(), LogView::maxLines);
        QVERIFY(followed.view.toPlainText().endsWith("y\nend\n"));
        QVERIFY(followed.view.toPlainText().contains("is only in the log]\ny\n"));
        followed.append(QByteArray(5'000'000, 'x'));
        QVERIFY(followed.view.toPlainText().size() < 200'000);
    }

    void itFollowsOnlyWhileScrolledToTheEnd()
    {
        FollowedFile followed;
        followed.view.show();
        const QScrollBar& bar = *followed.view.verticalScrollBar();
        followed.append(QByteArray("line\n").repeated(200));
        QVERIFY(bar.value() > 0 && bar.value() == bar.maximum());
        QTest::keyClick(&followed.view, Qt::Key_Home, Qt::ControlModifier);
        followed.append(QByteArray("line\n").repeated(200));
        QCOMPARE(bar.value(), 0);
    }

    void aLogThatIsEmptiedIsReadFromItsStart()
    {
        FollowedFile followed;
        followed.append("the first line\n");
        QVERIFY(followed.file.resize(0));
        followed.append("new");
        QCOMPARE(followed.view.toPlainText(), "the first line\n[The log was emptied here]\nnew");
    }

    void oldLogsGoUnlessTheyAreInUse()
    {
        const ScratchTree tree;
        tree.write("/recent.json", "[]");
        const JobLog inUse(tree.path(), "../old one");
        for (int count = 0; count < 5; ++count) {
            const JobLog log(tree.path(), "job");
        }
        const QDir folder(QString::fromStdString(tree.path()));
        JobLog::prune(tree.path(), 6);
        QCOMPARE(folder.entryList(QDir::Files).size(), 7);
        JobLog::prune(tree.path(), 0);
        QCOMPARE(folder.entryList(QDir::Files),
                 QStringList({QFileInfo(inUse.path().c_str()).fileName(), "recent.json"}));
    }

    void recentLaunchesLastWithoutTheirSecrets()
    {
        QVERIFY(QDir().mkpath(QFileInfo(RecentLaunches::filePath()).path()));
        const LaunchRequest request{"job", "/",
                                    "HF_TOKEN=hush\n#export AWS_SECRET_ACCESS_KEY=hush\nDB=pg://me:hush@db\n"
                                    "TOKENIZERS_PARALLELISM=false"};
        RecentLaunches recent;
        recent.add({"other --max-tokens 5"}, true);
        recent.add({"job --hf-token hush"}, true);
        recent.add(request, true);
        recent.add({"private"}, false);
        recent.add({"WANDB_API_KEY=hush job"}, true);
        QCOMPARE(recent.all().at(2), request);

        const auto later = RecentLaunches().all();
        QCOMPARE(later.size(), 2);
        QVERIFY(!later[0].environment.contains("hush") && later[0].environment.contains("# HF_TOKEN was not kept"));
        QCOMPARE(listOf(interpret(later[0]).variables), QStringList{"TOKENIZERS_PARALLELISM=false"});
        QVERIFY(!QFile::permissions(RecentLaunches::filePath()).testAnyFlags(QFile::ReadGroup | QFile::ReadOther));

        QVERIFY(QFile::resize(RecentLaunches::filePath(), 30));
        QVERIFY(RecentLaunches().all().isEmpty());
    }
};

LOADLINE_REGISTER_TEST(LaunchTextTest)
#include "launch_text_test.moc"
