#include "ui/timeline/tracks/notice_row.h"

#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/theme/theme.h"
#include "ui/timeline/tracks/track_header.h"

#include <QHBoxLayout>
#include <QPainter>
#include <QToolButton>

namespace loadline::ui {
namespace {

constexpr int noticePadding = 7;
constexpr int noticeSpacing = 16;

bool isFault(GapReason reason)
{
    return reason != GapReason::Unsupported && reason != GapReason::Asleep;
}

} // namespace

Notice Notice::of(const Gap& gap)
{
    const QString cause = gap.detail.empty() ? reasonText(gap.reason) : sentence(gap.detail);
    return {cause, displayText(gap.remedy), isFault(gap.reason)};
}

Notice Notice::of(const std::vector<SourceStatus>& problems)
{
    Notice notice;
    QStringList causes;
    for (const SourceStatus& status : problems) {
        if (!status.enabled) {
            causes << NoticeRow::tr("The source “%1” is switched off.").arg(displayText(status.id));
            notice.remedy = notice.remedy.isEmpty() ? displayText(status.remedy) : notice.remedy;
        } else if (status.problem) {
            const Notice one = of(Gap{*status.problem, status.detail, status.remedy});
            causes << one.cause;
            notice.remedy = notice.remedy.isEmpty() ? one.remedy : notice.remedy;
            notice.warning |= one.warning;
        }
    }
    notice.cause = causes.join(u' ');
    return notice;
}

NoticeRow::NoticeRow(QWidget* parent) : QWidget(parent), enable_(enableButton(this)), link_(new QToolButton(this))
{
    setFocusPolicy(Qt::TabFocus);
    link_->setFont(smallFont());
    link_->setFocusPolicy(Qt::TabFocus);
    link_->setText(tr("Sources…"));
    connect(link_, &QToolButton::clicked, this, &NoticeRow::sourcesRequested);
    enable_->hide();
    connect(enable_, &QToolButton::clicked, this, &NoticeRow::enablingRequested);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 1, noticeSpacing + 2, 0);
    layout->addStretch();
    layout->addWidget(enable_, 0, Qt::AlignVCenter);
    layout->addWidget(link_, 0, Qt::AlignVCenter);
}

void NoticeRow::offerEnabling(bool offered)
{
    if (enable_->isHidden() == offered) {
        enable_->setVisible(offered);
        update();
    }
}

void NoticeRow::set(const QString& title, const Notice& notice)
{
    if (title == title_ && notice == notice_) {
        return;
    }
    title_ = title;
    notice_ = notice;
    const QString whole = (notice.cause + u'\n' + notice.remedy).trimmed();
    setToolTip(plainToolTip(whole));
    setAccessibleName(title);
    setAccessibleDescription(whole);
    update();
}

QSize NoticeRow::sizeHint() const
{
    return {0, (fontMetrics().height() + 1) * (notice_.remedy.isEmpty() ? 1 : 2) + 2 * noticePadding};
}

void NoticeRow::paintEvent(QPaintEvent* /*event*/)
{
    const Theme theme = Theme::current();
    QPainter painter(this);
    painter.fillRect(0, 0, width(), 1, theme.rule);
    if (hasFocus() && window()->testAttribute(Qt::WA_KeyboardFocusChange)) {
        painter.fillRect(0, 1, width(), height() - 1, blend(theme.background, palette().highlight().color(), 0.2));
    }
    const int textEnd = (enable_->isHidden() ? link_ : enable_)->x();
    QRect line(TrackHeader::indent, noticePadding, textEnd - noticeSpacing - TrackHeader::indent,
               fontMetrics().height() + 1);

    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(QPen(notice_.warning ? theme.warning : theme.faint, 1.5));
    painter.setBrush(notice_.warning ? QBrush(theme.warning) : QBrush());
    painter.drawEllipse(QPointF(14, line.center().y() + 1), 3, 3);

    painter.setFont(scaledFont(1, QFont::DemiBold));
    painter.setPen(theme.dimText);
    painter.drawText(line, Qt::AlignVCenter, title_);
    // Rows line up for all ordinary titles, and the text gets more room than the plots have.
    const QFontMetrics bold = painter.fontMetrics();
    line.setLeft(line.left() + noticeSpacing +
                 std::max(bold.horizontalAdvance(title_), 15 * bold.horizontalAdvance(u'0')));

    painter.setFont(smallFont());
    const QFontMetrics metrics = painter.fontMetrics();
    painter.setPen(notice_.warning ? theme.text : theme.dimText);
    painter.drawText(line, Qt::AlignVCenter, metrics.elidedText(notice_.cause, Qt::ElideRight, line.width()));
    line.translate(0, line.height());
    painter.setPen(theme.dimText);
    painter.drawText(line, Qt::AlignVCenter, metrics.elidedText(notice_.remedy, Qt::ElideRight, line.width()));
}

QToolButton* enableButton(QWidget* parent)
{
    auto* button = new QToolButton(parent);
    button->setFont(scaledFont(0.92, QFont::DemiBold));
    button->setFocusPolicy(Qt::TabFocus);
    button->setText(NoticeRow::tr("Enable…"));
    button->setToolTip(plainToolTip(
        NoticeRow::tr("Asks for an administrator's password, so that a small helper can open "
                      "the counters.\nThe window itself gains no rights, and no system setting changes.")));
    return button;
}

} // namespace loadline::ui
