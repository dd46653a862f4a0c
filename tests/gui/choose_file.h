#pragma once

#include "tests/gui/live_feeds.h"

#include <QFileDialog>
#include <QLineEdit>
#include <QTest>

namespace loadline::test {

/// Answers the file dialog that is open over `window`.
inline void chooseFile(const QWidget& window, const QString& path)
{
    auto* dialog = window.findChild<QFileDialog*>();
    QVERIFY(dialog != nullptr);
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
    static_cast<QDialog*>(dialog)->accept();
    QTRY_VERIFY_WITH_TIMEOUT(window.findChild<QFileDialog*>() == nullptr, timeout);
}

} // namespace loadline::test
