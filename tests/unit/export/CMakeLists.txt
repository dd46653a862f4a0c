target_sources(loadline-unit-tests PRIVATE checkpoint_series_test.cpp combine_test.cpp export_test.cpp)
set_source_files_properties(checkpoint_series_test.cpp TARGET_DIRECTORY loadline-unit-tests
    PROPERTIES COMPILE_DEFINITIONS LOADLINE_RELEASED_CHECKPOINTS="${CMAKE_CURRENT_SOURCE_DIR}/released-checkpoints")
