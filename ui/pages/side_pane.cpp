#include "ui/pages/side_pane.h"

#include "ui/theme/icons.h"
#include "ui/theme/theme.h"
#include "ui/widgets/labels.h"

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

SidePane::SidePane(QList<Page*> pages) : tabs_(new TightTabs), stack_(new QStackedWidget), pages_(std::move(pages))
{
    setAccessibleName(tr("Side pane"));
    tabs_->setAccessibleName(tr("Side pane's pages"));
    tabs_->setDocumentMode(true);
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    stack_->setBackgroundRole(QPalette::Base);
    stack_->setAutoFillBackground(true);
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
    QVBoxLayout* column = flushColumn(this);
    column->addLayout(top);
    column->addWidget(stack_, 1);
    hide();

    std::ranges::stable_partition(pages_, [](const Page* page) { return page->placement().firstTab; });
    for (Page* page : std::as_const(pages_)) {
        const int number = stack_->addWidget(page);
        tabs_->addTab(page->toggle->iconText());
        connect(page->toggle, &QAction::toggled, this, [this, number](bool checked) { follow(number, checked); });
        connect(page, &Page::wanted, this, [this, page] { offer(*page); });
    }
    connect(close, &QToolButton::clicked, this,
            [this] { pages_.at(stack_->currentIndex())->toggle->setChecked(false); });
    connect(tabs_, &QTabBar::currentChanged, this, [this](int page) {
        if (!isHidden()) {
            pages_.at(page)->toggle->setChecked(true);
        }
    });
}

void SidePane::follow(int number, bool checked)
{
    if (checked) {
        closedByUser_.remove(pages_.at(number));
        stack_->setCurrentIndex(number);
        tabs_->setCurrentIndex(number);
        for (const Page* page : std::as_const(pages_)) {
            page->toggle->setChecked(page == pages_.at(number));
        }
        show();
    } else if (number == stack_->currentIndex()) {
        closedByUser_ << pages_.at(number);
        hide();
    }
}

void SidePane::offer(const Page& page) const
{
    if (!closedByUser_.contains(&page) &&
        (isHidden() || !pages_.at(stack_->currentIndex())->placement().staysInFront)) {
        page.toggle->setChecked(true);
    }
}

QSize SidePane::sizeHint() const
{
    QSize size;
    for (const Page* page : pages_) {
        size = size.expandedTo(page->sizeHint());
    }
    return size;
}

} // namespace loadline::ui
