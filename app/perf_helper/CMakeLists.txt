add_executable(loadline-perf-helper main.cpp)
target_link_libraries(loadline-perf-helper PRIVATE loadline_core)
# It runs as root, so it carries and loads only what it calls.
target_link_options(loadline-perf-helper PRIVATE LINKER:--gc-sections,--as-needed)
