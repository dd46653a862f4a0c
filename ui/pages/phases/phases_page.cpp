#include "ui/pages/phases/phases_page.h"

#include "ui/models/phase_model.h"
#include "ui/pages/phases/phase_table.h"
#include "ui/pages/report_view.h"
#include "ui/session/session.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/widgets/folded_notes.h"
#include "ui/widgets/follow_theme.h"
#include "ui/widgets/labels.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QLabel>
#include <QToolButton>

#include <algorithm>

namespace loadline::ui {

PhasesPage::PhasesPage(Session& session)
    : Page(makeAction(session, "phases", tr("Phases"), tr("Shift+F4"),
                      tr("Show the figures from each marker to the next"))),
      model_(new PhaseModel(this)),
      hint_(wrappingLabel(tr("Reading…"))),
      body_(new QWidget),
      count_(plainLabel()),
      table_(new PhaseTable(*model_)),
      current_(new ReportView(session)),
      leftOut_(new FoldedNotes(tr("Not measured"))),
      refresher_(
          *this,
          [&session] {
              const SnapshotPtr& snapshot = session.newest();
              return Refresher::Question{snapshot, snapshot ? snapshot->extent() : TimeRange()};
          },
          [this](const Refresher::Question& question, const std::stop_token& /*stop*/) -> Refresher::Delivery {
              const auto phases = std::make_shared<std::vector<Phase>>(phasesOf(*question.snapshot, question.range));
              return [this, phases] { showPhases(std::move(*phases)); };
          })
{
    layOut();

    connect(&session, &Session::redrawn, &refresher_, &Refresher::update);
    connect(&session, &Session::currentChanged, this, [this] {
        showPhases({});
        hint_->setText(tr("Reading…"));
        refresher_.restart();
    });
    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &PhasesPage::showCurrent);
    connect(table_, &PhaseTable::chosen, this, [this, &session] {
        if (const int phase = table_->currentPhase(); phase >= 0) {
            session.reveal(model_->phases().at(phase).range);
        }
    });
    connect(&refresher_, &Refresher::failed, this, [this](const QString& cause) {
        showPhases({});
        hint_->setText(tr("The phases could not be worked out. %1").arg(cause));
    });
}

void PhasesPage::layOut()
{
    setAccessibleName(tr("Phases"));
    const int margin = fontMetrics().height() * 2 / 3;
    hint_->setObjectName("phasesHint");
    hint_->setAlignment(Qt::AlignCenter);
    hint_->setMargin(margin);
    hint_->setForegroundRole(QPalette::WindowText);
    followTheme(*hint_, QPalette::WindowText, &Theme::dimText);
    count_->setFont(scaledFont(1.1, QFont::Bold));
    current_->setObjectName("phaseFigures");
    current_->setAccessibleName(tr("Figures of the current phase"));
    current_->hide();
    auto* copy = new QToolButton;
    copy->setObjectName("copyPhases");
    copy->setText(tr("Copy"));
    copy->setToolTip(tr("Copy the table, as text"));
    connect(copy, &QToolButton::clicked, this, &PhasesPage::copyText);

    auto* top = new QHBoxLayout;
    top->setContentsMargins(margin, margin, margin, 0);
    top->addWidget(count_, 1);
    top->addWidget(copy);
    QVBoxLayout* column = flushColumn(body_);
    column->addLayout(top);
    column->addWidget(table_, 3);
    column->addWidget(current_, 2);
    column->addWidget(leftOut_);
    body_->hide();

    auto* outer = new QVBoxLayout(this);
    outer->setContentsMargins({});
    outer->addWidget(hint_);
    outer->addWidget(body_);
}

void PhasesPage::showPhases(std::vector<Phase> phases)
{
    model_->setPhases(std::move(phases));
    const std::vector<Phase>& all = model_->phases();
    hint_->setText(tr("No phases, since there are no markers.\n\nWhile recording, press Ctrl+M to add one, or call "
                      "loadline.checkpoint(\"label\") in your program. A phase runs from one marker to the next."));
    hint_->setVisible(all.empty());
    body_->setVisible(!all.empty());
    count_->setText(all.size() == 1 ? tr("1 phase") : tr("%1 phases").arg(all.size()));

    std::vector<FoldedNotes::Note> notes;
    for (std::size_t figure = 0; !all.empty() && figure < phaseFigures().size(); ++figure) {
        if (std::ranges::count(model_->figures(), figure) == 0) {
            // The first and the last may be too short to have been sampled, which says little.
            const Gap& gap = *all.at(all.size() / 2).figures.at(figure).gap();
            notes.push_back({catalogueText(phaseFigures()[figure].label),
                             (sentence(gap.detail) + u' ' + displayText(gap.remedy)).trimmed()});
        }
    }
    leftOut_->setNotes(notes);
    showCurrent();
}

void PhasesPage::showCurrent()
{
    const int number = table_->currentPhase();
    current_->setVisible(number >= 0);
    if (number < 0) {
        return;
    }
    const Phase& phase = model_->phases().at(number);
    Report::Section section{.title = displayText(phase.name)};
    section.rows.push_back({.name = tr("Starts at"), .figures = {elapsedText(phase.range.from, 2)}});
    for (const std::size_t figure : model_->figures()) {
        const Reading& reading = phase.figures.at(figure);
        section.rows.push_back({.name = catalogueText(phaseFigures()[figure].label),
                                .figures = {readingText(reading, phaseFigures()[figure].unit)},
                                .note = caveat(reading),
                                .hasGap = reading.gap() != nullptr});
    }
    auto report = std::make_shared<Report>();
    report->sections.push_back(std::move(section));
    current_->present(std::move(report), true);
}

void PhasesPage::copyText() const
{
    QGuiApplication::clipboard()->setText((table_->text() + QStringLiteral("\n\n") + leftOut_->text()).trimmed() +
                                          u'\n');
}

} // namespace loadline::ui
