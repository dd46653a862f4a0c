find_package(Qt6 REQUIRED COMPONENTS Network Test)

add_executable(loadline-gui-tests
    alerts_test.cpp
    appearance_test.cpp
    compare_test.cpp
    desktop_test.cpp
    explore_test.cpp
    feed_test.cpp
    findings_view_test.cpp
    fleet_test.cpp
    gpu_view_test.cpp
    hosts_test.cpp
    inspector_test.cpp
    launch_test.cpp
    launch_text_test.cpp
    legend_test.cpp
    limits_view_test.cpp
    main.cpp
    navigation_test.cpp
    picker_test.cpp
    process_model_test.cpp
    replay_test.cpp
    ssh_test.cpp
    thread_map_test.cpp
    thread_model_test.cpp
    timeline_test.cpp
    tracks_test.cpp
    watching_test.cpp
    window_test.cpp
)
set_target_properties(loadline-gui-tests PROPERTIES AUTOMOC ON)
target_link_libraries(loadline-gui-tests PRIVATE loadline_ui loadline_test_support Qt6::Network Qt6::Test)
target_compile_definitions(loadline-gui-tests PRIVATE LOADLINE_PYTHON="${LOADLINE_PYTHON}")
set_source_files_properties(ssh_test.cpp PROPERTIES
    COMPILE_DEFINITIONS LOADLINE_SSH_SERVER="${PROJECT_SOURCE_DIR}/tests/support/ssh_server.py")
add_test(NAME gui COMMAND loadline-gui-tests)
# After a crash, Qt Test can hang in the debugger that it starts.
set_tests_properties(gui PROPERTIES ENVIRONMENT QTEST_DISABLE_STACK_DUMP=1 TIMEOUT 600)
