find_package(Qt6 REQUIRED COMPONENTS Network Test)

add_executable(loadline-gui-tests
    alerts_test.cpp
    appearance_test.cpp
    compare_test.cpp
    desktop_test.cpp
    earlier_test.cpp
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
    text_test.cpp
    thread_map_test.cpp
    thread_model_test.cpp
    timeline_test.cpp
    track_model_test.cpp
    tracks_test.cpp
    watching_test.cpp
    window_test.cpp
)
set_target_properties(loadline-gui-tests PROPERTIES AUTOMOC ON)
target_link_libraries(loadline-gui-tests PRIVATE loadline_ui loadline_test_support Qt6::Network Qt6::Test)
target_compile_definitions(loadline-gui-tests PRIVATE LOADLINE_PYTHON="${LOADLINE_PYTHON}")
# For this source alone, because no other clone can take from ccache what has the checkout's path in it.
set_source_files_properties(ssh_test.cpp PROPERTIES
    COMPILE_DEFINITIONS LOADLINE_SSH_SERVER="${PROJECT_SOURCE_DIR}/tests/support/ssh_server.py")
# GCC takes a source in a batch for a header, where a class must have no member from an unnamed namespace.
target_compile_options(loadline-gui-tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
target_precompile_headers(loadline-gui-tests PRIVATE ${qt_headers} <QSignalSpy> <QTest>)

register_tests(gui "
    FOLDER [[${CMAKE_CURRENT_BINARY_DIR}]]
    LIST [[$<TARGET_FILE:loadline-gui-tests>]] --list
    RUN [[$<TARGET_FILE:loadline-gui-tests>]]
    SKIPPED [[\nTotals: [0-9]+ passed, 0 failed, [1-9][0-9]* skipped]]
")
