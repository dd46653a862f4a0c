#include "ui/models/recording_text.h"

#include "core/model/units.h"
#include "core/platform/process/exit_status.h"
#include "core/platform/process/launch.h"
#include "core/platform/system/system.h"
#include "ui/theme/text.h"

#include <QCoreApplication>

namespace loadline::ui {
namespace {

struct RecordingText {
    Q_DECLARE_TR_FUNCTIONS(RecordingText)
};

QString exitText(int status)
{
    const std::string signal = nameOfFatalSignal(status - exit_status::endedBySignal);
    return signal.empty() ? RecordingText::tr("Exited with status %1").arg(status)
                          : RecordingText::tr("Ended by %1").arg(displayText(signal));
}

QString stateText(const KeptRecording& recording)
{
    switch (recording.state) {
    case KeptRecording::State::Closed:
        if (recording.note.exitStatus) {
            return {};
        }
        return recording.watchedOnly || recording.note.command.empty() ? RecordingText::tr("Closed")
                                                                       : RecordingText::tr("Still running when closed");
    case KeptRecording::State::Interrupted:
        return RecordingText::tr("Interrupted");
    case KeptRecording::State::Rescued:
        return RecordingText::tr("Rescued");
    case KeptRecording::State::InProgress:
        return recording.writerHost.empty() || recording.writerHost == hostName()
                   ? RecordingText::tr("Being recorded")
                   : RecordingText::tr("Being recorded on %1").arg(displayText(recording.writerHost));
    }
    return {};
}

} // namespace

QString commandText(const KeptRecording& recording, qsizetype maxLength)
{
    QString text = displayText(recording.note.command);
    if (text.isEmpty()) {
        return RecordingText::tr("The whole machine");
    }
    if (text.size() > maxLength) {
        text.truncate(text.at(maxLength - 1).isLowSurrogate() ? maxLength - 2 : maxLength - 1);
        text += u'…';
    }
    return text;
}

QString recordingTitle(const KeptRecording& recording)
{
    return RecordingText::tr("%1, %2").arg(commandText(recording, 50), dateText(recording.start));
}

QString outcomeText(const KeptRecording& recording)
{
    QStringList parts{stateText(recording),
                      recording.note.exitStatus ? exitText(*recording.note.exitStatus) : QString()};
    parts.removeAll(QString());
    return parts.join(QStringLiteral(" · "));
}

QString lengthText(const KeptRecording& recording)
{
    return durationText(std::max(std::chrono::round<std::chrono::seconds>(recording.length), std::chrono::seconds(1)));
}

QString sizeText(std::uint64_t bytes)
{
    return displayText(formatValue(static_cast<double>(bytes), Unit::Bytes));
}

QString amountText(const std::vector<KeptRecording>& recordings)
{
    std::uint64_t size = 0;
    for (const KeptRecording& recording : recordings) {
        size += recording.size;
    }
    return recordings.size() == 1
               ? RecordingText::tr("1 recording (%1)").arg(sizeText(size))
               : RecordingText::tr("%1 recordings (%2)").arg(QString::number(recordings.size()), sizeText(size));
}

} // namespace loadline::ui
