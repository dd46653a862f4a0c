find_package(nlohmann_json 3.9 REQUIRED)

add_executable(loadline-cli
    agent_command.cpp
    compare_command.cpp
    doctor.cpp
    dram_sudo.cpp
    export_command.cpp
    input_options.cpp
    main.cpp
    measure_dram.cpp
    output_name.cpp
    output_options.cpp
    phase_report.cpp
    record.cpp
    record_options.cpp
    record_summary.cpp
    recorder.cpp
    report_command.cpp
    report_findings.cpp
    serve_command.cpp
)
target_link_libraries(loadline-cli PRIVATE loadline_app_common loadline_http nlohmann_json::nlohmann_json)

install(FILES ${PROJECT_SOURCE_DIR}/resources/prometheus/loadline-exporter.service DESTINATION lib/systemd/system)
install(FILES ${PROJECT_SOURCE_DIR}/resources/prometheus/scrape.yml DESTINATION ${CMAKE_INSTALL_DATADIR}/loadline/prometheus)
