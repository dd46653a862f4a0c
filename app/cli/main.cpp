#include "app/cli/agent_command.h"
#include "app/cli/compare_command.h"
#include "app/cli/doctor.h"
#include "app/cli/export_command.h"
#include "app/cli/program.h"
#include "app/cli/record.h"
#include "app/cli/report_command.h"
#include "app/cli/serve_command.h"
#include "app/cli/snapshot/snapshot_command.h"
#include "app/common/messages.h"
#include "app/common/option_parser.h"
#include "core/model/version.h"
#include "core/platform/files/output_file.h"
#include "core/platform/system/log.h"

namespace loadline {
namespace {

std::string startLog(const Options& options, const std::string& command)
{
    std::string path = log::start(cliName, options.verbose);
    log::info("Loadline " + std::string(version()) + ": " + command);
    return path;
}

int doctor(const Options& options, bool json, bool measure, const SnapshotOptions& snapshot)
{
    if (snapshot.file) {
        if (json || measure) {
            throw UsageError("--snapshot cannot be combined with --json or --measure-dram");
        }
        startLog(options, "doctor --snapshot");
        saveSnapshot(options, snapshot);
        return 0;
    }
    if (snapshot.duration || snapshot.force) {
        throw UsageError("--duration and --force need --snapshot");
    }
    const Diagnosis diagnosis = diagnose(options, measure, startLog(options, "doctor"));
    OutputFile("-", OutputFile::Mode::InPlace, false).write(json ? diagnosisJson(diagnosis) : diagnosisText(diagnosis));
    return 0;
}

int run(int argc, char** argv, const Launcher& launcher)
{
    SharedOptions shared;
    OptionParser parser(cliName, "Records a job's GPU, DRAM bandwidth and threads, with no display.");
    shared.addGeneral(parser);

    RecordOptions recordOptions;
    OptionParser recordParser = parser.subcommand("record", "Record to a CSV file, a capture or a trace");
    recordOptions.addTo(recordParser);
    shared.addWatch(recordParser);
    shared.addDramSudo(recordParser);
    shared.addGeneral(recordParser);

    ExportCommand exportCommand;
    OptionParser exportParser = parser.subcommand("export", "Write a recording, or a part of it, in another format");
    exportCommand.addTo(exportParser);
    shared.addGeneral(exportParser);

    ReportCommand reportCommand;
    OptionParser reportParser = parser.subcommand("report", "Print the findings, each series' figures, and the phases");
    reportCommand.addTo(reportParser);
    shared.addGeneral(reportParser);

    CompareCommand compareCommand;
    OptionParser compareParser = parser.subcommand("compare", "Print how two recordings differ, overall and by phase");
    compareCommand.addTo(compareParser);
    shared.addGeneral(compareParser);

    bool json = false;
    bool measure = false;
    OptionParser doctorParser = parser.subcommand("doctor", "Say which sources work, and what to do about the rest");
    doctorParser.flag("--json", "Print JSON", [&json] { json = true; });
    doctorParser.flag("--measure-dram", "Run a streaming copy for a second, and check the DRAM counters against it",
                      [&measure] { measure = true; });
    SnapshotOptions snapshot;
    doctorParser.value("--snapshot", "FILE", "Save the GPU and DRAM drivers' raw answers, for a bug report (Linux)",
                       [&snapshot](const std::string& text) { snapshot.file = text; });
    doctorParser.value(
        "--duration", "T", "How much the snapshot covers; 10 s by default",
        [&snapshot](const std::string& text) { snapshot.duration = parseTimeOption("--duration", text); });
    doctorParser.flag("--force", "Replace the snapshot's FILE if it exists", [&snapshot] { snapshot.force = true; });
    shared.addDramSudo(doctorParser);
    shared.addGeneral(doctorParser);

    ServeCommand serveCommand;
    OptionParser serveParser = parser.subcommand("serve", "Publish the readings for Prometheus to scrape (Linux)");
    shared.addWatch(serveParser);
    serveCommand.addTo(serveParser);
    shared.addDramSudo(serveParser);
    shared.addGeneral(serveParser);

    OptionParser agentParser =
        parser.subcommand("agent", "Record for a window on another machine, which runs this by ssh (Linux)");
    shared.addGeneral(agentParser);

    std::vector<std::string> command;
    if (!parser.parse(argc, argv, command)) {
        return 0;
    }
    if (!recordParser.chosen() && !command.empty()) {
        throw UsageError(parser.chosenName() + " does not launch a command");
    }
    if (doctorParser.chosen()) {
        return doctor(shared.resolve({}), json, measure, snapshot);
    }
    if (agentParser.chosen()) {
        const Options options = shared.resolve({});
        startLog(options, "agent");
        return runAgent(options.machine);
    }
    if (exportParser.chosen()) {
        startLog(shared.resolve({}), "export");
        exportCommand.run();
        return 0;
    }
    if (reportParser.chosen()) {
        startLog(shared.resolve({}), "report");
        reportCommand.run();
        return 0;
    }
    if (compareParser.chosen()) {
        startLog(shared.resolve({}), "compare");
        compareCommand.run();
        return 0;
    }
    if (serveParser.chosen()) {
        const Options options = shared.resolve({});
        startLog(options, "serve");
        serveCommand.run(options);
        return 0;
    }
    recordOptions.complete(!command.empty());
    const Options options = shared.resolve(std::move(command));
    startLog(options, "record");
    return record(options, recordOptions, launcher);
}

} // namespace
} // namespace loadline

int main(int argc, char** argv)
{
    const loadline::Launcher launcher = loadline::prepareProcess();
    return loadline::reportingErrors(loadline::cliName, [&] { return loadline::run(argc, argv, launcher); });
}
