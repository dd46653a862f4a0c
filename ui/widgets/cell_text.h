#pragma once

#include <QCache>
#include <QFont>
#include <QStaticText>

class QPainter;

namespace loadline::ui {

/// Draws the single lines of a table that is repainted on every tick. Shaping them is most of what that costs, and
/// most are as they were, so their glyphs are kept.
class CellText {
public:
    /// In the painter's font and pen, centred vertically, and elided to fit.
    void draw(QPainter& painter, const QRect& room, Qt::Alignment alignment, const QString& text,
              Qt::TextElideMode elision);

private:
    struct Key {
        QString text;
        QFont font;
        int width;
        Qt::TextElideMode elision;

        bool operator==(const Key&) const = default;
        friend std::size_t qHash(const Key& key, std::size_t seed) { return qHashMulti(seed, key.text, key.width); }
    };

    QCache<Key, QStaticText> lines_{1000};
};

} // namespace loadline::ui
