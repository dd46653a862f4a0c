#pragma once

#include <QDialog>

namespace loadline::ui {

class RecordingLibrary;
class RecordingList;

/// The list of kept recordings above their limits. Closing only hides it, so that a save goes on.
class EarlierDialog final : public QDialog {
    Q_OBJECT

public:
    EarlierDialog(RecordingLibrary& library, QWidget& window);

    RecordingList* const list;
};

} // namespace loadline::ui
