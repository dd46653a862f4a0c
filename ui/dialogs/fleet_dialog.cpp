#include "ui/dialogs/fleet_dialog.h"

#include "core/formats/prometheus/targets.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QListWidget>
#include <QProgressBar>
#include <QPushButton>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace loadline::ui {

FleetDialog::FleetDialog(const prometheus::Choice& choice, const QByteArray& token, QWidget* parent)
    : QDialog(parent),
      known_(new QListWidget),
      fields_(fields(choice, token)),
      message_(wrappingLabel()),
      progress_(new QProgressBar)
{
    setWindowTitle(tr("Open from Prometheus"));
    message_->setObjectName("fleetMessage");
    message_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    message_->setAlignment(Qt::AlignTop);
    message_->setMinimumHeight(3 * fontMetrics().lineSpacing());
    progress_->setAccessibleName(tr("Progress"));
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    open_ = buttons->addButton(tr("&Open"), QDialogButtonBox::AcceptRole);

    auto* bottom = new QHBoxLayout;
    bottom->addWidget(progress_, 1);
    bottom->addWidget(buttons);
    auto* column = new QVBoxLayout(this);
    column->addWidget(fields_, 1);
    column->addWidget(message_);
    column->addLayout(bottom);
    open_->setDefault(true);
    setMinimumWidth(84 * fontMetrics().averageCharWidth());
    setBusy(false);
    say(tr("Reads what Prometheus has scraped from loadline-cli serve. The token is kept only until Loadline quits."));

    connect(buttons, &QDialogButtonBox::accepted, this, &FleetDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &FleetDialog::reject);
    connect(known_, &QListWidget::itemChanged, this, &FleetDialog::takeTicks);
    connect(hosts_, &QLineEdit::textEdited, this, &FleetDialog::showTicks);
}

FleetDialog::~FleetDialog()
{
    if (job_) {
        job_->cancel();
    }
}

QWidget* FleetDialog::fields(const prometheus::Choice& choice, const QByteArray& token)
{
    auto* page = new QWidget;
    auto* form = new QFormLayout(page);
    form->setContentsMargins({});
    const auto add = [form](const char* name, const QString& caption, const std::string& text, const QString& hint,
                            QPushButton* button = nullptr) {
        auto* edit = new QLineEdit(QString::fromStdString(text));
        edit->setObjectName(name);
        edit->setPlaceholderText(hint);
        QLabel* label = plainLabel(caption);
        label->setBuddy(edit);
        auto* row = new QHBoxLayout;
        row->addWidget(edit, 1);
        if (button != nullptr) {
            button->setAutoDefault(false);
            row->addWidget(button);
        }
        form->addRow(label, row);
        return edit;
    };
    auto* list = new QPushButton(tr("&List"));
    list->setObjectName("listHosts");
    connect(list, &QPushButton::clicked, this, &FleetDialog::listHosts);

    url_ = add("url", tr("&Server"), choice.url, "https://prometheus.example.org:9090");
    token_ = add("token", tr("Bearer to&ken"), token.toStdString(), tr("None"));
    token_->setEchoMode(QLineEdit::Password);
    caFile_ = add("caFile", tr("C&A file"), choice.caFile, tr("The system's certificates"), browseButton());
    since_ = add("since", tr("S&ince"), choice.since, tr("An hour before the end; or 30m, 2d, 2026-03-01 10:15"));
    until_ = add("until", tr("&Until"), choice.until, tr("Now"));
    step_ = add("step", tr("St&ep"), choice.step, tr("As fine as the range allows; or 15s, 5m"));
    hosts_ = add("hosts", tr("&Hosts"), fmt::format("{}", fmt::join(choice.hosts, ", ")),
                 tr("All; or names and patterns: node7, gpu-*"), list);
    known_->setObjectName("knownHosts");
    known_->setAccessibleName(tr("Hosts on the server"));
    known_->setEnabled(false);
    known_->setUniformItemSizes(true);
    known_->setSizeAdjustPolicy(QAbstractScrollArea::AdjustIgnored);
    known_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    known_->setMinimumHeight(6 * fontMetrics().lineSpacing());
    form->addRow(QString(), known_);
    return page;
}

QPushButton* FleetDialog::browseButton()
{
    auto* button = new QPushButton(tr("&Browse…"));
    connect(button, &QPushButton::clicked, this, [this] {
        auto* files = new QFileDialog(this, tr("CA File"), {}, tr("Certificates (*.pem *.crt);;All files (*)"));
        files->setAttribute(Qt::WA_DeleteOnClose);
        files->setFileMode(QFileDialog::ExistingFile);
        connect(files, &QFileDialog::fileSelected, caFile_, &QLineEdit::setText);
        files->open();
    });
    return button;
}

prometheus::Choice FleetDialog::choice() const
{
    const auto textOf = [](const QLineEdit* edit) { return edit->text().trimmed().toStdString(); };
    prometheus::Choice choice;
    choice.url = textOf(url_);
    choice.caFile = textOf(caFile_);
    choice.since = textOf(since_);
    choice.until = textOf(until_);
    choice.step = textOf(step_);
    for (const QString& piece : hosts_->text().split(u',')) {
        if (!piece.trimmed().isEmpty()) {
            choice.hosts.push_back(piece.trimmed().toStdString());
        }
    }
    return choice;
}

QByteArray FleetDialog::token() const
{
    return token_->text().toUtf8();
}

void FleetDialog::accept()
{
    const auto read = [this](const FleetRequest& request, const std::stop_token& stop, const Job::Progress& progress) {
        read_ = readFleet(request, stop, progress);
    };
    run(tr("Reading…"), read, [this] { QDialog::accept(); });
}

void FleetDialog::reject()
{
    if (job_) {
        job_->cancel();
        job_->disconnect(this);
    }
    QDialog::reject();
}

void FleetDialog::listHosts()
{
    const auto list = [this](const FleetRequest& request, const std::stop_token& stop, const Job::Progress&) {
        listed_ = listFleet(request, stop);
    };
    run(tr("Asking for the hosts…"), list, [this] {
        known_->clear();
        for (const std::string& name : listed_) {
            known_->addItem(displayText(name));
        }
        showTicks();
        known_->setEnabled(true);
        known_->setFocus();
        say(tr("Hosts with samples in that time: %1. Tick those to read, or none for all.").arg(listed_.size()));
    });
}

void FleetDialog::showTicks()
{
    const QSignalBlocker quiet(known_);
    const std::vector<std::string> patterns = choice().hosts;
    for (int row = 0; row < known_->count(); ++row) {
        const std::string name = known_->item(row)->text().toStdString();
        const bool chosen =
            std::ranges::any_of(patterns, [&](const std::string& one) { return prometheus::matchesHost(one, name); });
        known_->item(row)->setCheckState(chosen ? Qt::Checked : Qt::Unchecked);
    }
}

void FleetDialog::takeTicks()
{
    QStringList names;
    for (int row = 0; row < known_->count(); ++row) {
        if (known_->item(row)->checkState() == Qt::Checked) {
            names << known_->item(row)->text().replace(u',', u'?');
        }
    }
    hosts_->setText(names.join(", "));
}

void FleetDialog::run(const QString& activity, const Work& work, const std::function<void()>& then)
{
    if (!open_->isEnabled()) {
        return;
    }
    try {
        const FleetRequest request = checkChoice(choice(), token(), currentInstant());
        job_ = std::make_unique<Job>([work, request](const std::stop_token& stop, const Job::Progress& progress) {
            work(request, stop, progress);
            return true;
        });
    } catch (const Failure& failure) {
        fail(failure);
        return;
    }
    setBusy(true);
    say(activity);
    connect(job_.get(), &Job::progressed, this, [this](int percent) {
        progress_->setMaximum(100);
        progress_->setValue(percent);
    });
    connect(job_.get(), &Job::failed, this, &FleetDialog::fail);
    connect(job_.get(), &Job::succeeded, this, [this, then] {
        setBusy(false);
        then();
    });
}

void FleetDialog::fail(const std::exception& error)
{
    setBusy(false);
    say(tr("Nothing was read: %1.").arg(displayText(error.what())), true);
    emit failed(error);
}

void FleetDialog::say(const QString& message, bool problem)
{
    message_->setText(message);
    setColor(*message_, QPalette::WindowText, problem ? Theme::current().warning : Theme::current().dimText);
}

void FleetDialog::setBusy(bool busy)
{
    const bool focusWasLost = !busy && !fields_->isEnabled();
    fields_->setEnabled(!busy);
    open_->setEnabled(!busy);
    progress_->setRange(0, 0);
    progress_->setVisible(busy);
    if (focusWasLost) {
        url_->setFocus();
    }
}

} // namespace loadline::ui
