#include "ui/pages/findings/finding_card.h"

#include "core/model/units.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QGridLayout>
#include <QKeyEvent>
#include <QLabel>
#include <QPainter>

namespace loadline::ui {
namespace {

QLabel* styled(QLabel* label, const QFont& font, QColor Theme::* color)
{
    label->setFont(font);
    label->setForegroundRole(QPalette::WindowText);
    followTheme(*label, QPalette::WindowText, color);
    return label;
}

} // namespace

FindingCard::FindingCard()
    : summary_(styled(wrappingLabel(), scaledFont(1, QFont::DemiBold), &Theme::text)),
      when_(styled(wrappingLabel(), smallFont(), &Theme::dimText)),
      grid_(new QGridLayout),
      advice_(styled(wrappingLabel(), smallFont(), &Theme::text))
{
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_Hover);
    setCursor(Qt::PointingHandCursor);
    const int margin = fontMetrics().height() * 2 / 3;
    grid_->setVerticalSpacing(margin / 5);
    grid_->setColumnStretch(0, 1);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(margin * 3 / 2, margin, margin, margin);
    column->setSpacing(margin / 2);
    column->addWidget(summary_);
    column->addWidget(when_);
    column->addLayout(grid_);
    column->addWidget(advice_);
}

void FindingCard::addNumberRow()
{
    const int row = static_cast<int>(numbers_.size());
    QLabel* label = styled(wrappingLabel(), smallFont(), &Theme::dimText);
    QLabel* value = styled(plainLabel(), smallFont(), &Theme::text);
    grid_->addWidget(label, row, 0);
    grid_->addWidget(value, row, 1, Qt::AlignRight | Qt::AlignTop);
    numbers_.emplace_back(label, value);
}

void FindingCard::present(const Finding& finding, const QString& host)
{
    finding_ = finding;
    const QString summary = displayText(finding.summary);
    summary_->setText(host.isEmpty() ? summary : tr("%1: %2").arg(host, summary));
    const QString longest = rangeText(finding.range);
    const bool recurs = finding.episodes > 1;
    when_->setText(tr("%1 of the run · %2 · %3")
                       .arg(displayText(shareText(finding)),
                            recurs ? tr("%1 times, the longest %2").arg(finding.episodes).arg(longest) : longest,
                            displayText(finding.id)));
    setToolTip(recurs ? tr("Show the evidence on the timeline. Click again for the next time")
                      : tr("Show the evidence on the timeline"));
    while (numbers_.size() < finding.evidence.size()) {
        addNumberRow();
    }
    for (std::size_t row = 0; const auto& [label, value] : numbers_) {
        const bool used = row < finding.evidence.size();
        if (used) {
            const Evidence& evidence = finding.evidence[row++];
            label->setText(displayText(evidence.label));
            value->setText(readingText(evidence.value, evidence.unit));
        }
        label->setVisible(used);
        value->setVisible(used);
    }
    advice_->setText(tr("Next: %1").arg(displayText(finding.advice)));
    advice_->setVisible(!finding.advice.empty());
    setAccessibleName(summary_->text());
    setAccessibleDescription(plainText().section(u'\n', 1));
}

void FindingCard::setMarked(bool marked)
{
    marked_ = marked;
    update();
}

QString FindingCard::plainText() const
{
    QStringList lines{summary_->text(), when_->text()};
    for (const auto& [label, value] : numbers_) {
        if (!label->isHidden()) {
            lines << tr("%1: %2").arg(label->text(), value->text());
        }
    }
    if (!advice_->isHidden()) {
        lines << advice_->text();
    }
    return lines.join(QStringLiteral("\n  "));
}

void FindingCard::paintEvent(QPaintEvent* /*event*/)
{
    const Theme theme = Theme::current();
    const QColor highlight = palette().color(QPalette::Highlight);
    QPainter painter(this);
    painter.fillRect(rect(), blend(theme.background, highlight, marked_ || isDown() ? 0.14 : underMouse() ? 0.06 : 0));
    painter.fillRect(0, height() - 1, width(), 1, theme.rule);
    painter.fillRect(0, 0, 3, height() - 1, theme.warning);
    if (hasFocus()) {
        painter.setPen(highlight);
        painter.drawRect(rect().adjusted(3, 0, -1, -1));
    }
}

void FindingCard::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        click();
    } else {
        QAbstractButton::keyPressEvent(event);
    }
}

} // namespace loadline::ui
