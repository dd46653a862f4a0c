find_package(rapidcheck REQUIRED)

target_sources(loadline-unit-tests PRIVATE
    capture_test.cpp
    captures.cpp
    format_test.cpp
    live_writer_test.cpp
    properties_test.cpp
)
target_link_libraries(loadline-unit-tests PRIVATE rapidcheck)
set_source_files_properties(format_test.cpp TARGET_DIRECTORY loadline-unit-tests
    PROPERTIES COMPILE_DEFINITIONS LOADLINE_VERSION_1_CAPTURE="${CMAKE_CURRENT_SOURCE_DIR}/version-1.loadline")
