#include "ui/dialogs/connect/connect_dialog.h"

#include "core/model/error.h"
#include "ui/dialogs/connect/recent_hosts.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace loadline::ui {

ConnectDialog::ConnectDialog(QStringList shown, QWidget* parent)
    : QDialog(parent),
      shown_(std::move(shown)),
      hosts_(new QComboBox),
      forget_(new QPushButton(tr("For&get All"))),
      recorder_(new QLineEdit),
      problem_(wrappingLabel())
{
    setWindowTitle(tr("Connect to a Host"));
    setAttribute(Qt::WA_DeleteOnClose);
    hosts_->setObjectName("hosts");
    hosts_->setEditable(true);
    hosts_->setInsertPolicy(QComboBox::NoInsert);
    hosts_->setCompleter(nullptr); // It would turn "gpu1" into a remembered "gpu12".
    hosts_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    hosts_->lineEdit()->setPlaceholderText("gpu7  ada@gpu8  ssh://gpu9:2222");
    for (const SshTarget& target : recentHosts()) {
        hosts_->addItem(QString::fromStdString(target.host));
    }
    hosts_->setCurrentIndex(-1);
    forget_->setAutoDefault(false);
    forget_->setEnabled(hosts_->count() > 0);
    recorder_->setObjectName("recorder");
    recorder_->setPlaceholderText(tr("The path of loadline-cli there; leave it empty to have it looked for"));
    problem_->setObjectName("connectProblem");
    problem_->setAlignment(Qt::AlignTop);
    problem_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    QPushButton* go = buttons->addButton(tr("Co&nnect"), QDialogButtonBox::AcceptRole);

    auto* hostRow = new QHBoxLayout;
    hostRow->addWidget(hosts_, 1);
    hostRow->addWidget(forget_);
    QLabel* hostLabel = plainLabel(tr("&Hosts"));
    hostLabel->setBuddy(hosts_);
    auto* form = new QFormLayout(this);
    form->addRow(hostLabel, hostRow);
    form->addRow(tr("&Recorder"), recorder_);
    form->addRow(QString(), problem_);
    form->addRow(buttons);
    go->setDefault(true);
    resize(96 * fontMetrics().averageCharWidth(), sizeHint().height());
    hosts_->setFocus();

    connect(hosts_, &QComboBox::editTextChanged, this, [this](const QString& text) {
        if (!recorder_->isModified()) {
            recorder_->setText(QString::fromStdString(recorderLastUsedOn(text.trimmed().toStdString())));
        }
        complain({});
    });
    connect(recorder_, &QLineEdit::textChanged, this, [this] { complain({}); });
    connect(forget_, &QPushButton::clicked, this, [this] {
        clearRecentHosts();
        hosts_->clear();
        hosts_->setFocus();
        forget_->setEnabled(false);
    });
    connect(buttons, &QDialogButtonBox::accepted, this, &ConnectDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    complain({});
}

void ConnectDialog::fixHosts(const QStringList& hosts, const std::string& recorder)
{
    hosts_->setEditText(hosts.join(u' '));
    hosts_->setEnabled(false);
    forget_->hide();
    recorder_->setText(QString::fromStdString(recorder));
    recorder_->setFocus();
    recorder_->selectAll();
}

std::vector<SshTarget> ConnectDialog::targets() const
{
    QStringList names = hosts_->currentText().simplified().split(u' ');
    names.removeDuplicates();
    std::vector<SshTarget> targets;
    for (const QString& name : names) {
        SshTarget& target = targets.emplace_back();
        target.host = name.toStdString();
        target.recorder = recorder_->text().trimmed().toStdString();
        checkSshTarget(target);
        if (shown_.contains(name)) {
            throw UsageError(tr("%1 is on this timeline already").arg(name).toStdString());
        }
    }
    return targets;
}

void ConnectDialog::accept()
{
    try {
        emit chosen(targets());
        QDialog::accept();
    } catch (const UsageError& error) {
        complain(tr("Nothing was connected: %1.").arg(displayText(error.what())));
    }
}

void ConnectDialog::complain(const QString& message)
{
    const Theme theme = Theme::current();
    problem_->setText(!message.isEmpty() ? message
                                         : tr("Name each host as you would to ssh, with spaces between them. Your ssh "
                                              "config, keys, agent and jump hosts apply."));
    setColor(*problem_, QPalette::WindowText, message.isEmpty() ? theme.dimText : theme.warning);
}

} // namespace loadline::ui
