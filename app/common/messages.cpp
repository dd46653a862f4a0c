#include "app/common/messages.h"

#include "core/model/text.h"
#include "core/platform/process/launch.h"
#include "core/platform/system/log.h"
#include "core/platform/system/terminal.h"

namespace loadline {

void tellUser(std::string_view program, std::string_view message, std::span<const std::string> details)
{
    log::info(message);
    std::string text = std::string(program) + ": " + printable(message) + "\n";
    for (const std::string& detail : details) {
        text += "  " + printable(detail) + "\n";
    }
    writeToStandardError(text);
}

int reportingErrors(std::string_view program, const std::function<int()>& body)
{
    try {
        return body();
    } catch (const UsageError& error) {
        tellUser(program, error.what());
        return 2;
    } catch (const LaunchFailure& error) {
        tellUser(program, error.what());
        return error.exitStatus();
    } catch (const std::exception& error) {
        tellUser(program, error.what());
        return 1;
    }
}

} // namespace loadline
