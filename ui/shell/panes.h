#pragma once

#include <QSplitter>
#include <QTimer>

#include <array>

namespace loadline::ui {

/// The window's three columns, parted by hairlines. Each side has the width that the user last dragged it to, also in
/// an earlier run, or else the one it asks for. The centre takes the rest; in a narrow window the sides give way.
class Panes final : public QSplitter {
    Q_OBJECT

public:
    Panes(QWidget* left, QWidget* centre, QWidget* right);
    ~Panes() override;

protected:
    QSplitterHandle* createHandle() override;
    bool event(QEvent* event) override;

private:
    void shareWidth();
    void noteWidths();
    void restoreWidths();
    void storeWidths() const;

    std::array<int, 2> chosen_{}; ///< Left and right; 0 until the user has dragged it.
    QTimer storing_;
};

} // namespace loadline::ui
