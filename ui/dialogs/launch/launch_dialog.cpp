#include "ui/dialogs/launch/launch_dialog.h"

#include "ui/dialogs/launch/recent_launches.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFontDatabase>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QShortcut>

namespace loadline::ui {
namespace {

/// Without it, Python holds back 8 KiB of output when that goes to a file.
constexpr auto firstEnvironment = "PYTHONUNBUFFERED=1\n";

QLabel* labelFor(const QString& text, QWidget* buddy)
{
    QLabel* label = plainLabel(text);
    label->setBuddy(buddy);
    return label;
}

} // namespace

LaunchDialog::LaunchDialog(RecentLaunches& recent, Launch launch, QWidget* parent)
    : QDialog(parent),
      launch_(std::move(launch)),
      command_(new QLineEdit),
      folder_(new QLineEdit),
      environment_(new QPlainTextEdit),
      recent_(new QComboBox),
      problem_(wrappingLabel())
{
    setWindowTitle(tr("Launch a Command"));
    const QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    command_->setObjectName("command");
    command_->setFont(fixed);
    command_->setPlaceholderText("python3 train.py --epochs 3");
    command_->setMaxLength(std::numeric_limits<int>::max()); // By default the end of a long one is dropped.
    environment_->setObjectName("environment");
    environment_->setFont(fixed);
    environment_->setPlaceholderText(tr("NAME=value, one on each line"));
    environment_->setTabChangesFocus(true);
    environment_->setLineWrapMode(QPlainTextEdit::NoWrap);
    problem_->setObjectName("launchProblem");
    problem_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    problem_->setAlignment(Qt::AlignTop);
    problem_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* go = buttons->addButton(tr("&Launch"), QDialogButtonBox::AcceptRole);

    auto* form = new QFormLayout(this);
    form->addRow(labelFor(tr("Co&mmand"), command_), command_);
    form->addRow(labelFor(tr("&Folder"), folder_), folderRow());
    form->addRow(labelFor(tr("&Environment"), environment_), environment_);
    form->addRow(labelFor(tr("&Recent"), recent_), recentRow(recent));
    form->addRow(QString(), problem_);
    form->addRow(buttons);
    go->setDefault(true);
    resize(96 * fontMetrics().averageCharWidth(), 20 * fontMetrics().lineSpacing());
    fill(recent.all().value(0, {.folder = QDir::currentPath(), .environment = firstEnvironment}));
    command_->setFocus();

    const auto forgive = [this] { complain({}); };
    connect(command_, &QLineEdit::textChanged, this, forgive);
    connect(folder_, &QLineEdit::textChanged, this, forgive);
    connect(environment_, &QPlainTextEdit::textChanged, this, forgive);
    connect(new QShortcut(tr("Ctrl+Return"), this), &QShortcut::activated, this, &LaunchDialog::accept);
    connect(buttons, &QDialogButtonBox::accepted, this, &LaunchDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    complain({});
}

QLayout* LaunchDialog::folderRow()
{
    folder_->setObjectName("folder");
    folder_->setPlaceholderText(QDir::currentPath());
    auto* browse = new QPushButton(tr("&Browse…"));
    browse->setAutoDefault(false);
    connect(browse, &QPushButton::clicked, this, [this] {
        auto* dialog = new QFileDialog(this, tr("Launch in Folder"), expandHome(folder_->text()));
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        dialog->setFileMode(QFileDialog::Directory);
        dialog->setOption(QFileDialog::ShowDirsOnly);
        connect(dialog, &QFileDialog::fileSelected, folder_, &QLineEdit::setText);
        dialog->open();
    });
    auto* row = new QHBoxLayout;
    row->addWidget(folder_, 1);
    row->addWidget(browse);
    return row;
}

QLayout* LaunchDialog::recentRow(RecentLaunches& recent)
{
    recent_->setObjectName("recentLaunches");
    recent_->setPlaceholderText(tr("None"));
    recent_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    for (const LaunchRequest& request : recent.all()) {
        recent_->addItem(displayLines(request.command.simplified().left(120)));
        recent_->setItemData(recent_->count() - 1,
                             plainToolTip(displayLines(tr("%1\nin %2").arg(request.command, request.folder))),
                             Qt::ToolTipRole);
    }
    recent_->setCurrentIndex(0);
    auto* forget = new QPushButton(tr("For&get All"));
    forget->setObjectName("forgetLaunches");
    forget->setAutoDefault(false);
    const auto enable = [this, forget] {
        recent_->setEnabled(recent_->count() > 0);
        forget->setEnabled(recent_->count() > 0);
    };
    enable();
    connect(recent_, &QComboBox::activated, this, [this, &recent](int index) { fill(recent.all().at(index)); });
    connect(forget, &QPushButton::clicked, this, [this, &recent, enable] {
        recent.clear();
        recent_->clear();
        enable();
    });
    auto* row = new QHBoxLayout;
    row->addWidget(recent_, 1);
    row->addWidget(forget);
    return row;
}

void LaunchDialog::fill(const LaunchRequest& request)
{
    command_->setText(request.command);
    command_->selectAll();
    folder_->setText(request.folder);
    environment_->setPlainText(request.environment);
    environment_->moveCursor(QTextCursor::End);
}

void LaunchDialog::accept()
{
    try {
        launch_({command_->text(), folder_->text(), environment_->toPlainText()});
        QDialog::accept();
    } catch (const BadRequest& problem) {
        complain(displayText(problem.what()));
        pointAt(problem);
    } catch (const Failure& failure) {
        complain(tr("Nothing was launched: %1").arg(displayText(failure.what())));
        command_->setFocus();
    }
}

void LaunchDialog::complain(const QString& message)
{
    const Theme theme = Theme::current();
    problem_->setText(!message.isEmpty() ? message
                                         : tr("Quote as in a shell. For pipes, variables and wildcards, write "
                                              "sh -c '…'. The output goes to a log file, and the command does not "
                                              "depend on this window."));
    setColor(*problem_, QPalette::WindowText, message.isEmpty() ? theme.dimText : theme.warning);
}

void LaunchDialog::pointAt(const BadRequest& problem)
{
    if (problem.field == BadRequest::Field::Command) {
        command_->setFocus();
        command_->setSelection(problem.position, 1);
    } else if (problem.field == BadRequest::Field::Folder) {
        folder_->setFocus();
    } else {
        QTextCursor cursor = environment_->textCursor();
        cursor.setPosition(problem.position);
        environment_->setTextCursor(cursor);
        environment_->setFocus();
    }
}

} // namespace loadline::ui
