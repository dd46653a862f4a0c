#include "ui/widgets/progress_strip.h"

#include "ui/widgets/labels.h"

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QToolButton>

namespace loadline::ui {
namespace {

constexpr std::chrono::seconds resultShownFor{15};

} // namespace

ProgressStrip::ProgressStrip(QWidget* parent)
    : QWidget(parent), text_(plainLabel()), bar_(new QProgressBar), cancel_(new QToolButton)
{
    bar_->setFixedSize(20 * fontMetrics().averageCharWidth(), fontMetrics().height() * 2 / 3);
    bar_->setTextVisible(false);
    cancel_->setText(tr("Cancel"));
    cancel_->setAutoRaise(true);
    cancel_->setFixedHeight(fontMetrics().height() + 2); // Taller, it would make the status bar jump.
    lingering_.setSingleShot(true);

    auto* line = new QHBoxLayout(this);
    line->setContentsMargins(6, 0, 6, 0);
    line->addWidget(text_);
    line->addWidget(bar_);
    line->addWidget(cancel_);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
    hide();

    connect(cancel_, &QToolButton::clicked, this, &ProgressStrip::cancelRequested);
    connect(&lingering_, &QTimer::timeout, this, &QWidget::hide);
}

void ProgressStrip::begin(const QString& activity)
{
    lingering_.stop();
    text_->setText(activity);
    bar_->setValue(0);
    bar_->show();
    cancel_->show();
    show();
}

void ProgressStrip::end(const QString& result)
{
    text_->setText(fontMetrics().elidedText(result, Qt::ElideMiddle, 60 * fontMetrics().averageCharWidth()));
    bar_->hide();
    cancel_->hide();
    setVisible(!result.isEmpty());
    lingering_.start(resultShownFor);
}

void ProgressStrip::setPercent(int percent)
{
    bar_->setValue(percent);
}

QString ProgressStrip::text() const
{
    return text_->text();
}

} // namespace loadline::ui
