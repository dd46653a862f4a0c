target_sources(loadline-unit-tests PRIVATE
    catalogue_test.cpp
    frame_test.cpp
    secrets_test.cpp
    text_test.cpp
)
set_source_files_properties(catalogue_test.cpp TARGET_DIRECTORY loadline-unit-tests
    PROPERTIES COMPILE_DEFINITIONS LOADLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
