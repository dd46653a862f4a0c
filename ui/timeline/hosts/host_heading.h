#pragma once

#include "ui/timeline/hosts/host_load.h"

#include <QAbstractButton>

namespace loadline::ui {

/// The title of a host's group: its name, how its link stands and how busy it is. It is checked while the group is
/// open; folded, it draws the host's load on the time axis.
class HostHeading final : public QAbstractButton {
    Q_OBJECT

public:
    HostHeading(TimeAxis& axis, QWidget* parent);

    /// The texts are plain.
    void setName(const QString& name);
    void setLink(const QString& text, const QString& detail, bool warning);
    void setCurrent(bool current);
    /// The only host cannot be folded.
    void setAlone(bool alone);

    const QString& name() const { return name_; }
    const QString& link() const { return link_; }
    bool hasLink() const { return !link_.isEmpty(); }
    const QString& figures() const { return figures_; }
    QSize sizeHint() const override;

signals:
    /// The user wants it as the current host.
    void chosen();
    void menuRequested(const QPoint& globalPosition);
    /// hasLink() has changed.
    void linkChanged();

protected:
    bool hitButton(const QPoint& position) const override;
    void nextCheckState() override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void contextMenuEvent(QContextMenuEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void readFigures();
    void paintTexts(QPainter& painter) const;
    void paintLoad(QPainter& painter, const QRect& part);

    const TimeAxis& axis_;
    HostLoad load_;
    std::vector<HostLoad::Column> columns_; ///< Empty until they are next painted.
    QString name_;
    QString link_;
    QString figures_;
    bool warning_ = false;
    bool current_ = false;
    bool alone_ = true;
};

} // namespace loadline::ui
