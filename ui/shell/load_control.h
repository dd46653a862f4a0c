#pragma once

#include <QObject>

#include <map>

class QMainWindow;

namespace loadline::ui {

class Host;
class Session;
class ProgressStrip;

/// Shows the loading of a window's hosts in its status bar, where cancelling closes the window. It logs when the whole
/// recording has first been painted.
class LoadControl final : public QObject {
    Q_OBJECT

public:
    /// It is the window's child.
    LoadControl(Session& session, QMainWindow& window);

private:
    void refresh();
    void awaitFirstPicture();

    Session& session_;
    QMainWindow& window_;
    ProgressStrip* strip_;
    std::map<const Host*, int> percents_;
    bool loaded_ = false;
};

} // namespace loadline::ui
