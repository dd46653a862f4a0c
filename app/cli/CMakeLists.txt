find_package(nlohmann_json 3.9 REQUIRED)

add_executable(loadline-cli
    compare_command.cpp
    doctor.cpp
    export_command.cpp
    input_options.cpp
    main.cpp
    output_name.cpp
    output_options.cpp
    phase_report.cpp
    record.cpp
    record_options.cpp
    recording_output.cpp
    report_command.cpp
    report_findings.cpp
    report_json.cpp
    report_text.cpp
)
target_link_libraries(loadline-cli PRIVATE loadline_app_common nlohmann_json::nlohmann_json)

if(WIN32)
    enable_language(RC)
    configure_file(${PROJECT_SOURCE_DIR}/installers/windows/loadline-cli.rc.in loadline-cli.rc @ONLY)
    target_sources(loadline-cli PRIVATE missing_windows.cpp ${CMAKE_CURRENT_BINARY_DIR}/loadline-cli.rc)
else()
    target_sources(loadline-cli PRIVATE agent_command.cpp dram_sudo.cpp measure_dram.cpp serve_command.cpp)
    target_link_libraries(loadline-cli PRIVATE loadline_http loadline_snapshot)
    target_sources(loadline-cli PRIVATE snapshot/snapshot_command.cpp)

    # A library, since the tests' replay drives the collectors and names their calls in the same way.
    add_library(loadline_snapshot STATIC
        snapshot/call_log.cpp
        snapshot/nvml_calls.cpp
        snapshot/redaction.cpp
        snapshot/source_run.cpp
    )
    target_link_libraries(loadline_snapshot PUBLIC loadline_core nlohmann_json::nlohmann_json)
endif()
