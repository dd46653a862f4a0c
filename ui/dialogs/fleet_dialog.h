#pragma once

#include "ui/feeds/prometheus/fleet_reading.h"
#include "ui/widgets/job.h"

#include <QDialog>

class QLabel;
class QLineEdit;
class QListWidget;
class QProgressBar;
class QPushButton;

namespace loadline::ui {

/// Asks which server, time range and hosts to read, and reads them. It is accepted once they have been read.
class FleetDialog final : public QDialog {
    Q_OBJECT

public:
    FleetDialog(const prometheus::Choice& choice, const QByteArray& token, QWidget* parent = nullptr);
    ~FleetDialog() override;

    prometheus::Choice choice() const;
    QByteArray token() const;
    /// Once it is accepted.
    std::vector<StoredRecording> takeHosts() { return std::move(read_); }

    /// Starts to read.
    void accept() override;
    void reject() override;

signals:
    void failed(const std::exception& error);

private:
    using Work = std::function<void(const FleetRequest&, const std::stop_token&, const Job::Progress&)>;

    QWidget* fields(const prometheus::Choice& choice, const QByteArray& token);
    QPushButton* browseButton();
    void run(const QString& activity, const Work& work, const std::function<void()>& then);
    void listHosts();
    void takeTicks();
    void showTicks();
    void fail(const std::exception& error);
    void say(const QString& message, bool problem = false);
    void setBusy(bool busy);

    QLineEdit* url_ = nullptr;
    QLineEdit* token_ = nullptr;
    QLineEdit* caFile_ = nullptr;
    QLineEdit* since_ = nullptr;
    QLineEdit* until_ = nullptr;
    QLineEdit* step_ = nullptr;
    QLineEdit* hosts_ = nullptr;
    QListWidget* known_;
    QWidget* fields_;
    QLabel* message_;
    QProgressBar* progress_;
    QPushButton* open_ = nullptr;
    std::vector<std::string> listed_;
    std::vector<StoredRecording> read_;
    std::unique_ptr<Job> job_; ///< Last, since it writes to the two before.
};

} // namespace loadline::ui
