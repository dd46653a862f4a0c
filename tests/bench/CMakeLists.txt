add_executable(loadline-bench-capture EXCLUDE_FROM_ALL noisy_capture.cpp)
target_link_libraries(loadline-bench-capture PRIVATE loadline_core)

add_executable(loadline-bench-counting EXCLUDE_FROM_ALL counting.cpp)
target_include_directories(loadline-bench-counting PRIVATE ${PROJECT_SOURCE_DIR})

if(LOADLINE_GUI)
    add_subdirectory(window)
endif()
