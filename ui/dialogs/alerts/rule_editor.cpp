#include "ui/dialogs/alerts/rule_editor.h"

#include "core/model/units.h"
#include "ui/dialogs/alerts/alert_text.h"
#include "ui/theme/reading_text.h"
#include "ui/theme/text.h"
#include "ui/widgets/labels.h"

#include <QCheckBox>
#include <QComboBox>
#include <QCompleter>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>

#include <cmath>
#include <limits>
#include <set>

namespace loadline::ui {
namespace {

using namespace std::chrono_literals;
using Kind = AlertRule::Kind;

/// In the list of units, stands for a percentage of the limit.
constexpr double shareOfLimit = -1;

/// The units in which a threshold can be given, smallest first, each with its size in the metric's own.
std::vector<std::pair<QString, double>> unitsFor(Unit unit)
{
    if (unit == Unit::Bytes) {
        return {{"MiB", 1024.0 * 1024}, {"GiB", 1024.0 * 1024 * 1024}};
    }
    if (unit == Unit::BytesPerSecond) {
        return {{"kB/s", 1e3}, {"MB/s", 1e6}, {"GB/s", 1e9}};
    }
    if (unit == Unit::PerSecond) {
        return {{"/s", 1}, {"k/s", 1e3}, {"M/s", 1e6}, {"G/s", 1e9}};
    }
    return {{unit == Unit::One ? QString() : displayText(symbolOf(unit)), 1}};
}

/// With a point or a comma for decimals. Not a number if it is none.
double numberIn(QString text)
{
    bool isNumber = false;
    const double number = text.replace(u',', u'.').toDouble(&isNumber);
    return isNumber ? number : std::numeric_limits<double>::quiet_NaN();
}

/// As parseDuration() reads it.
QString holdText(Nanoseconds hold)
{
    if (hold < 0s) {
        return "?";
    }
    if (hold > 0s && hold % 1min == 0s) {
        return hold % 1h == 0s ? QString::number(hold / 1h) + " h" : QString::number(hold / 1min) + " min";
    }
    return QString::number(toSeconds(hold), 'f', QLocale::FloatingPointShortest) + " s";
}

std::string textOf(const QLineEdit& field)
{
    return field.text().trimmed().toStdString();
}

template <typename Widget>
Widget* named(const char* name)
{
    auto* widget = new Widget;
    widget->setObjectName(name);
    return widget;
}

} // namespace

RuleEditor::RuleEditor(const Directory& directory, QWidget* parent)
    : QWidget(parent),
      directory_(directory),
      form_(new QFormLayout(this)),
      name_(named<QLineEdit>("name")),
      kind_(named<QComboBox>("kind")),
      metric_(named<QComboBox>("metric")),
      meaning_(wrappingLabel()),
      threshold_(named<QLineEdit>("threshold")),
      unit_(named<QComboBox>("unit")),
      hold_(named<QLineEdit>("hold")),
      device_(named<QComboBox>("device")),
      process_(named<QLineEdit>("process")),
      part_(named<QLineEdit>("part")),
      descendants_(new QCheckBox(tr("Also when one of its d&escendants ends")))
{
    kind_->addItems({tr("a figure stays above a threshold"), tr("a figure stays below a threshold"),
                     tr("a watched process ends")}); // In the order of Kind.
    listMetrics();
    layOut();
    setFocusProxy(name_);

    const auto changed = [this] {
        showRows();
        emit edited();
    };
    for (const QLineEdit* field : {name_, threshold_, hold_, process_, part_}) {
        connect(field, &QLineEdit::textEdited, this, changed);
    }
    for (const QComboBox* box : {kind_, unit_, device_}) {
        connect(box, &QComboBox::activated, this, changed);
    }
    connect(descendants_, &QCheckBox::clicked, this, changed);
    connect(metric_, &QComboBox::editTextChanged, this, &RuleEditor::followMetric);
}

void RuleEditor::listMetrics()
{
    for (const Metric& each : allMetrics()) {
        metric_->addItem(displayText(each.id.text()));
        metric_->setItemData(metric_->count() - 1, plainToolTip(catalogueText(each.meaning)), Qt::ToolTipRole);
    }
    metric_->setEditable(true);
    metric_->setInsertPolicy(QComboBox::NoInsert);
    metric_->lineEdit()->setPlaceholderText(tr("Type to search: memory, power, wait…"));
    metric_->completer()->setCompletionMode(QCompleter::PopupCompletion);
    metric_->completer()->setFilterMode(Qt::MatchContains);
}

void RuleEditor::layOut()
{
    name_->setMaxLength(100);
    name_->setPlaceholderText(tr("The notification's title; may be left empty"));
    hold_->setPlaceholderText(tr("30s, 5min or 2h; empty for at once"));
    process_->setPlaceholderText(tr("Any; or a PID, or a name such as python*"));
    part_->setPlaceholderText(tr("The whole; or a core, engine, interface or thread, or * for each"));
    unit_->setAccessibleName(tr("Unit"));
    unit_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    meaning_->setAlignment(Qt::AlignTop);
    meaning_->setFixedHeight(2 * fontMetrics().lineSpacing()); // The fields below stay put as the metric changes.
    meaning_->setForegroundRole(QPalette::PlaceholderText);

    auto* amount = new QWidget;
    amount->setFocusProxy(threshold_);
    threshold_->setAccessibleName(tr("Threshold"));
    auto* row = new QHBoxLayout(amount);
    row->setContentsMargins({});
    row->addWidget(threshold_, 1);
    row->addWidget(unit_);

    form_->setContentsMargins(0, fontMetrics().height() / 2, 0, 0);
    form_->addRow(tr("&Name"), name_);
    form_->addRow(tr("&When"), kind_);
    form_->addRow(tr("&Metric"), metric_);
    form_->addRow(QString(), meaning_);
    form_->addRow(tr("&Threshold"), amount);
    form_->addRow(tr("&For"), hold_);
    form_->addRow(tr("&Device"), device_);
    form_->addRow(tr("&Process"), process_);
    form_->addRow(tr("Part"), part_);
    form_->addRow(QString(), descendants_);
}

const Metric* RuleEditor::chosenMetric() const
{
    return findMetric(metric_->currentText().trimmed().toLower().toStdString());
}

void RuleEditor::setRule(const AlertRule& rule)
{
    const QSignalBlocker blocker(metric_);
    const QString id = rule.metric != nullptr ? displayText(rule.metric->id.text()) : QString();
    metric_->setCurrentIndex(metric_->findText(id));
    metric_->setEditText(id);
    name_->setText(QString::fromStdString(rule.name));
    kind_->setCurrentIndex(static_cast<int>(rule.kind));
    hold_->setText(holdText(rule.hold));
    process_->setText(QString::fromStdString(rule.process));
    part_->setText(QString::fromStdString(rule.part));
    descendants_->setChecked(rule.descendants);
    offerDevices(rule.device);
    offerUnits();
    unit_->setCurrentIndex(0);
    for (int index = 0; index < unit_->count(); ++index) {
        const double size = unit_->itemData(index).toDouble();
        if (size == shareOfLimit ? rule.ofLimit : size <= rule.threshold) {
            unit_->setCurrentIndex(index);
        }
    }
    const double size = unit_->count() > 0 && !rule.ofLimit ? unit_->currentData().toDouble() : 1;
    threshold_->setText(std::isnan(rule.threshold) ? QString() : QString::number(rule.threshold / size, 'g', 12));
    showRows();
}

AlertRule RuleEditor::rule() const
{
    AlertRule rule;
    rule.name = textOf(*name_);
    rule.kind = static_cast<Kind>(kind_->currentIndex());
    if (rule.kind == Kind::Exit) {
        rule.process = textOf(*process_);
        rule.descendants = descendants_->isChecked();
        return rule;
    }
    rule.metric = chosenMetric();
    const double size = unit_->count() > 0 ? unit_->currentData().toDouble() : 1;
    rule.ofLimit = size == shareOfLimit;
    rule.threshold = numberIn(threshold_->text()) * (rule.ofLimit ? 1 : size);
    const std::string hold = hold_->text().trimmed().replace(u',', u'.').toStdString();
    rule.hold = hold.empty() ? 0s : parseDuration(hold).value_or(-1s);
    rule.part = textOf(*part_);
    if (rule.metric == nullptr || hasProcesses(*rule.metric)) {
        rule.process = textOf(*process_);
    }
    if (rule.metric == nullptr || hasDevices(*rule.metric)) {
        rule.device = device_->currentData().toString().toStdString();
    }
    return rule;
}

void RuleEditor::offerUnits()
{
    const Metric* chosen = chosenMetric();
    const QString before = unit_->currentText();
    unit_->clear();
    if (chosen == nullptr) {
        return;
    }
    for (const auto& [text, size] : unitsFor(chosen->unit)) {
        unit_->addItem(text, size);
    }
    if (const auto& limit = chosen->limit) {
        unit_->addItem(tr("% of %1").arg(displayText(limit->text())), shareOfLimit);
    }
    unit_->setCurrentIndex(std::max(0, unit_->findText(before)));
}

void RuleEditor::offerDevices(const std::string& chosen)
{
    device_->clear();
    device_->addItem(tr("Any"), QString());
    std::set<std::string> ids;
    for (const Metric* wanted = chosenMetric(); const auto& [id, series] : directory_.series()) {
        if (series.metric == wanted) {
            ids.insert(series.subject.device);
        }
    }
    ids.insert(chosen);
    ids.erase("");
    QMap<std::pair<int, QString>, QString> inOrder;
    for (const std::string& id : ids) {
        const DeviceInfo* device = directory_.device(id);
        const QString label = deviceLabel(directory_, id);
        inOrder.insert(device != nullptr ? std::pair(device->index, tr("%1, %2").arg(label, displayText(device->name)))
                                         : std::pair(std::numeric_limits<int>::max(), label),
                       QString::fromStdString(id));
    }
    for (const auto& [key, id] : inOrder.asKeyValueRange()) {
        device_->addItem(key.second, id);
    }
    device_->setCurrentIndex(std::max(0, device_->findData(QString::fromStdString(chosen))));
}

void RuleEditor::showRows()
{
    const bool exit = static_cast<Kind>(kind_->currentIndex()) == Kind::Exit;
    const Metric* chosen = chosenMetric();
    for (QWidget* field :
         std::initializer_list<QWidget*>{metric_, meaning_, threshold_->parentWidget(), hold_, device_, part_}) {
        form_->setRowVisible(field, !exit);
    }
    form_->setRowVisible(descendants_, exit);
    descendants_->setEnabled(textOf(*process_).empty());
    meaning_->setText(chosen != nullptr ? catalogueText(chosen->meaning) : QStringLiteral(" "));
    unit_->setVisible(!unit_->itemText(0).isEmpty());
    const auto enable = [this](QWidget* field, bool enabled) {
        field->setEnabled(enabled);
        form_->labelForField(field)->setEnabled(enabled);
    };
    enable(device_, chosen != nullptr && hasDevices(*chosen));
    enable(process_, exit || (chosen != nullptr && hasProcesses(*chosen)));
}

void RuleEditor::followMetric()
{
    // While a name is half typed, the unit and the device stay as they were.
    if (const Metric* chosen = chosenMetric()) {
        const std::string device = device_->currentData().toString().toStdString();
        offerUnits();
        offerDevices(directory_.device(device) != nullptr && chosen->scope != Metric::Scope::Socket ? device : "");
    }
    showRows();
    emit edited();
}

} // namespace loadline::ui
