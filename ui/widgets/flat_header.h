#pragma once

#include <QHeaderView>

#include <functional>

namespace loadline::ui {

/// Column headings with no boxes around them. The sort mark lies above its heading, and so takes none of its width.
class FlatHeader final : public QHeaderView {
public:
    /// How far a heading keeps from its column's left and right edges.
    struct Insets {
        int left = 0;
        int right = 0;
    };

    FlatHeader(std::function<Insets(int section)> insetsOf, QWidget* parent);

    QSize sizeHint() const override;

protected:
    void paintSection(QPainter* painter, const QRect& cell, int section) const override;

private:
    std::function<Insets(int)> insetsOf_;
};

} // namespace loadline::ui
