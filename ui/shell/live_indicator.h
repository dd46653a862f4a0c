#pragma once

#include "ui/feeds/feed.h"

#include <QWidget>

namespace loadline::ui {

/// Says whether the charts show the present.
class LiveIndicator final : public QWidget {
    Q_OBJECT

public:
    explicit LiveIndicator(QWidget* parent = nullptr);

    void setPaused(bool paused);
    void setState(Feed::State state);
    void setStorage(const Feed::Storage& storage);
    /// For another host, while there is no link to it.
    void setOffline(bool offline);
    /// What to say of a complete recording that did not come from a file.
    void setOrigin(const QString& origin);
    QString text() const;
    QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void refresh();
    QColor color() const;
    /// For a toolbar that has no room for text().
    QString briefText(bool paused) const;

    QString origin_ = tr("FILE");
    bool paused_ = false;
    bool recording_ = true;
    bool offline_ = false;
    Feed::State state_ = Feed::State::Live;
};

} // namespace loadline::ui
