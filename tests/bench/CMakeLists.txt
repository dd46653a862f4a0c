add_executable(loadline-bench-capture EXCLUDE_FROM_ALL noisy_capture.cpp)
target_link_libraries(loadline-bench-capture PRIVATE loadline_core)

add_executable(loadline-bench-counting EXCLUDE_FROM_ALL counting.cpp)
target_include_directories(loadline-bench-counting PRIVATE ${PROJECT_SOURCE_DIR})

add_executable(loadline-bench-load EXCLUDE_FROM_ALL load.cpp)
target_link_libraries(loadline-bench-load PRIVATE Threads::Threads)

add_executable(loadline-bench-soak EXCLUDE_FROM_ALL soak.cpp)
target_link_libraries(loadline-bench-soak PRIVATE loadline_test_support)

if(NOT LOADLINE_TESTS)
    add_subdirectory(../support support EXCLUDE_FROM_ALL)
endif()
if(LOADLINE_GUI)
    add_subdirectory(window)
endif()
