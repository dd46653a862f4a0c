target_sources(loadline-unit-tests PRIVATE
    failures_test.cpp
    protocol_test.cpp
    running_session.cpp
    session_test.cpp
)
add_dependencies(loadline-unit-tests loadline-cli loadline-workload)
set_source_files_properties(running_session.cpp session_test.cpp TARGET_DIRECTORY loadline-unit-tests PROPERTIES
    COMPILE_DEFINITIONS
    "LOADLINE_CLI_FILE=\"$<TARGET_FILE:loadline-cli>\";LOADLINE_WORKLOAD_FILE=\"$<TARGET_FILE:loadline-workload>\"")
