#include "ui/widgets/size_editor.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QSpinBox>

namespace loadline::ui {
namespace {

constexpr qulonglong mebibyte = 1U << 20U;
constexpr qulonglong gibibyte = 1U << 30U;

} // namespace

SizeEditor::SizeEditor(std::uint64_t max, const QString& accessibleName) : amount_(new QSpinBox), unit_(new QComboBox)
{
    amount_->setAccessibleName(accessibleName);
    unit_->setAccessibleName(tr("Unit"));
    unit_->addItem(tr("MiB"), mebibyte);
    unit_->addItem(tr("GiB"), gibibyte);
    const auto limitAmount = [this, max] { amount_->setRange(1, static_cast<int>(max / unit())); };
    limitAmount();
    setFocusProxy(amount_);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->addWidget(amount_, 1);
    row->addWidget(unit_);

    connect(unit_, &QComboBox::currentIndexChanged, this, limitAmount);
    connect(unit_, &QComboBox::currentIndexChanged, this, &SizeEditor::changed);
    connect(amount_, &QSpinBox::valueChanged, this, &SizeEditor::changed);
}

std::uint64_t SizeEditor::bytes() const
{
    return static_cast<std::uint64_t>(amount_->value()) * unit();
}

void SizeEditor::setBytes(std::uint64_t bytes)
{
    unit_->setCurrentIndex(unit_->findData(bytes % gibibyte == 0 ? gibibyte : mebibyte));
    amount_->setValue(static_cast<int>(bytes / unit()));
}

std::uint64_t SizeEditor::unit() const
{
    return unit_->currentData().toULongLong();
}

} // namespace loadline::ui
