#include "ui/pages/side_pane.h"

#include "ui/theme/icons.h"
#include "ui/theme/theme.h"

#include <QAction>
#include <QBoxLayout>
#include <QStackedWidget>
#include <QStyleOptionTab>
#include <QStylePainter>
#include <QTabBar>
#include <QToolButton>

#include <algorithm>

namespace loadline::ui {
namespace {

/// In a narrow pane its tabs give up their padding, which a style's never do, so that none is scrolled out of sight.
class TightTabs final : public QTabBar {
public:
    TightTabs()
    {
        setFont(smallFont());
        setUsesScrollButtons(false);
    }

protected:
    QSize minimumTabSizeHint(int tab) const override
    {
        return {fontMetrics().horizontalAdvance(tabText(tab)) * 4 / 5, tabSizeHint(tab).height()};
    }

    void paintEvent(QPaintEvent* /*event*/) override
    {
        QStylePainter painter(this);
        for (int tab = 0; tab < count(); ++tab) {
            QStyleOptionTab option;
            initStyleOption(&option, tab);
            option.text.clear();
            painter.drawControl(QStyle::CE_TabBarTab, option);
            painter.setPen(tab == currentIndex() ? Theme::current().text : Theme::current().dimText);
            // Narrower letters read better than five names that are all cut short.
            const double width = fontMetrics().horizontalAdvance(tabText(tab)) + 1;
            const double height = option.rect.height();
            painter.save();
            painter.translate(QRectF(option.rect).center());
            painter.scale(std::min(1.0, (option.rect.width() - 5) / width), 1);
            painter.drawText(QRectF(-width / 2, -height / 2, width, height), Qt::AlignCenter, tabText(tab));
            painter.restore();
        }
    }
};

} // namespace

SidePane::SidePane(QWidget* parent) : QWidget(parent), tabs_(new TightTabs), pages_(new QStackedWidget)
{
    setAccessibleName(tr("Side pane"));
    tabs_->setAccessibleName(tr("Side pane's pages"));
    tabs_->setDocumentMode(true);
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    pages_->setBackgroundRole(QPalette::Base);
    pages_->setAutoFillBackground(true);
    auto* close = new QToolButton;
    close->setObjectName("closeSidePane");
    close->setText(tr("Close"));
    close->setToolTip(tr("Close the pane"));
    close->setIcon(symbolicIcon("clear"));
    close->setAutoRaise(true);

    auto* top = new QHBoxLayout;
    top->setContentsMargins(0, 2, 2, 0);
    top->setSpacing(0);
    top->addWidget(tabs_, 1, Qt::AlignBottom);
    top->addWidget(close);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addLayout(top);
    column->addWidget(pages_, 1);
    hide();

    connect(close, &QToolButton::clicked, this, [this] { toggles_.at(pages_->currentIndex())->setChecked(false); });
    connect(tabs_, &QTabBar::currentChanged, this, [this](int page) {
        if (!isHidden()) {
            toggles_.at(page)->setChecked(true);
        }
    });
}

void SidePane::addPage(QWidget* page, QAction* toggle)
{
    const int number = pages_->addWidget(page);
    toggles_ << toggle;
    tabs_->addTab(toggle->iconText());
    toggle->setCheckable(true);
    connect(toggle, &QAction::toggled, this, [this, number](bool checked) { follow(number, checked); });
}

void SidePane::replacePage(QWidget* before, QWidget* page, QAction* toggle)
{
    const int number = pages_->indexOf(before);
    const int shown = pages_->currentIndex();
    pages_->insertWidget(number, page);
    pages_->setCurrentIndex(shown > number ? shown + 1 : shown);
    pages_->removeWidget(before);
    if (QAction* old = std::exchange(toggles_[number], toggle); old != toggle) {
        old->disconnect(this);
        toggle->setCheckable(true);
        toggle->setChecked(old->isChecked());
        old->setChecked(false);
        connect(toggle, &QAction::toggled, this, [this, number](bool checked) { follow(number, checked); });
    }
}

void SidePane::follow(int page, bool checked)
{
    if (checked) {
        pages_->setCurrentIndex(page);
        tabs_->setCurrentIndex(page);
        for (QAction* toggle : std::as_const(toggles_)) {
            toggle->setChecked(toggle == toggles_.at(page));
        }
        show();
    } else if (page == pages_->currentIndex()) {
        hide();
        emit closed(pages_->currentWidget());
    }
}

QSize SidePane::sizeHint() const
{
    QSize size;
    for (int page = 0; page < pages_->count(); ++page) {
        size = size.expandedTo(pages_->widget(page)->sizeHint());
    }
    return size;
}

} // namespace loadline::ui
