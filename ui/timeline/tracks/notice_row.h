#pragma once

#include "core/model/source.h"

#include <QWidget>

class QToolButton;

namespace loadline::ui {

/// Why a track has nothing to draw.
struct Notice {
    QString cause;
    QString remedy;
    bool warning = false; ///< False for what is simply absent or switched off.

    static Notice of(const Gap& gap);
    static Notice of(const std::vector<SourceStatus>& problems);
    bool operator==(const Notice&) const = default;
};

/// Stands in for a chart: its title, the cause, the remedy and a link to the list of sources.
class NoticeRow : public QWidget {
    Q_OBJECT

public:
    explicit NoticeRow(QWidget* parent);

    void set(const QString& title, const Notice& notice);
    /// Shows or hides the button that asks for the missing permission.
    void offerEnabling(bool offered);
    const Notice& notice() const { return notice_; }

    QSize sizeHint() const override;

signals:
    void sourcesRequested();
    void enablingRequested();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QString title_;
    Notice notice_;
    QToolButton* enable_;
    QToolButton* link_;
};

/// Asks for permission to read the DRAM counters, on their track and on the Sources page.
QToolButton* enableButton(QWidget* parent);

} // namespace loadline::ui
