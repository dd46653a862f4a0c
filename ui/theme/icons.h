#pragma once

#include <QIcon>

namespace loadline::ui {

QIcon applicationIcon();

/// resources/icons/`name`.svg in the colour that text has whenever it is painted. Null if there is no such file.
QIcon symbolicIcon(const QString& name);

} // namespace loadline::ui
