#include "app/common/option_parser.h"

#include "core/model/error.h"
#include "core/model/version.h"

#include <CLI/CLI.hpp>

namespace loadline {
namespace {

void addVersionFlag(CLI::App& app, const std::string& program)
{
    app.set_version_flag("--version", program + " " + std::string(version()), "Print the version and exit");
}

std::string commandNames(const CLI::App& app)
{
    std::string names;
    for (const CLI::App* command : app.get_subcommands({})) {
        names += (names.empty() ? "" : ", ") + command->get_name();
    }
    return names;
}

void rejectLeftovers(const CLI::App& app)
{
    const std::vector<std::string> leftovers = app.remaining(true);
    const std::string commands = commandNames(app);
    const bool commandMissing = !commands.empty() && app.get_subcommands().empty();
    if (leftovers.empty()) {
        if (commandMissing) {
            throw UsageError("expected one of these commands: " + commands + "; --help says more");
        }
        return;
    }
    const std::string& first = leftovers.front();
    if (first.starts_with('-')) {
        throw UsageError("unknown option " + first + "; --help lists the options");
    }
    throw UsageError(commandMissing ? "unknown command '" + first + "'; the commands are: " + commands
                                    : "unexpected argument '" + first + "'; a command to launch goes after --");
}

} // namespace

OptionParser::OptionParser(const std::string& program, const std::string& description)
    : app_(std::make_shared<CLI::App>(description, program))
{
    app_->allow_extras();                     // For rejectLeftovers(), which can say more about them.
    app_->allow_windows_style_options(false); // On Windows, CLI11 would take /data/run.csv for an option.
    app_->require_subcommand(0, 1);
    addVersionFlag(*app_, program);
}

OptionParser OptionParser::subcommand(const std::string& name, const std::string& description)
{
    CLI::App* command = app_->add_subcommand(name, description);
    addVersionFlag(*command, app_->get_name());
    return OptionParser(std::shared_ptr<CLI::App>(app_, command));
}

void OptionParser::flag(const std::string& names, const std::string& help, std::function<void()> take)
{
    app_->add_flag_callback(names, std::move(take), help);
}

void OptionParser::value(const std::string& names, const std::string& placeholder, const std::string& help,
                         const std::function<void(const std::string&)>& take)
{
    // As a list, CLI11 would take a glob such as [ab] for a list in brackets.
    app_->add_option_function<std::string>(names, take, help)->type_name(placeholder)->trigger_on_parse();
}

void OptionParser::arguments(const std::string& placeholder, const std::string& help, std::vector<std::string>& list)
{
    app_->add_option(placeholder, list, help)->type_name("");
}

void OptionParser::footer(const std::string& text)
{
    app_->footer(text);
}

bool OptionParser::parse(int argc, const char* const* argv, std::vector<std::string>& command)
{
    const char* const* end = argv + argc;
    const char* const* separator = std::find(argv, end, std::string_view("--"));
    try {
        app_->parse(static_cast<int>(separator - argv), argv);
    } catch (const CLI::Success& answered) {
        app_->exit(answered);
        return false;
    } catch (const CLI::ParseError& error) {
        throw UsageError(error.what());
    }
    rejectLeftovers(*app_);
    if (separator != end) {
        command.assign(separator + 1, end);
        if (command.empty()) {
            throw UsageError("a command must follow --");
        }
    }
    return true;
}

bool OptionParser::chosen() const
{
    return app_->parsed();
}

std::string OptionParser::chosenName() const
{
    return app_->get_subcommands().at(0)->get_name();
}

} // namespace loadline
