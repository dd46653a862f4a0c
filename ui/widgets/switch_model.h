#pragma once

class QAbstractItemModel;
class QAbstractItemView;

namespace loadline::ui {

/// QAbstractItemView::setModel(), but each model keeps its selection and scroll position for when it is shown again.
void switchModel(QAbstractItemView& view, QAbstractItemModel& model);

} // namespace loadline::ui
