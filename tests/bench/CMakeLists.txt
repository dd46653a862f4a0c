add_executable(loadline-bench-capture EXCLUDE_FROM_ALL noisy_capture.cpp)
target_link_libraries(loadline-bench-capture PRIVATE loadline_core)

if(LOADLINE_GUI)
    add_subdirectory(window)
endif()
