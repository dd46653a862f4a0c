#include "ui/widgets/switch_model.h"

#include <QAbstractItemView>
#include <QScrollBar>

#include <memory>

namespace loadline::ui {

void switchModel(QAbstractItemView& view, QAbstractItemModel& model)
{
    static constexpr auto selectionProperty = "keptSelection";
    static constexpr auto scrollProperty = "keptScroll";
    if (QAbstractItemModel* before = view.model()) {
        view.selectionModel()->setParent(before);
        before->setProperty(selectionProperty, QVariant::fromValue(view.selectionModel()));
        before->setProperty(scrollProperty, view.verticalScrollBar()->value());
    }
    view.setModel(&model);
    if (auto* kept = model.property(selectionProperty).value<QItemSelectionModel*>()) {
        const std::unique_ptr<QItemSelectionModel> fresh(view.selectionModel());
        view.setSelectionModel(kept);
        // Later, once the view has its rows and its height.
        const auto scroll = [&view, value = model.property(scrollProperty).toInt()] {
            view.doItemsLayout();
            view.verticalScrollBar()->setValue(value);
        };
        QMetaObject::invokeMethod(&view, scroll, Qt::QueuedConnection);
    }
}

} // namespace loadline::ui
