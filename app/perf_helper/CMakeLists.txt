find_package(fmt REQUIRED)

# It runs as root, so it carries and loads only what it calls. The library's objects are whole batches of sources.
set(sources
    collect/dram/cpu_model.cpp
    collect/dram/imc_counters.cpp
    collect/dram/platforms.cpp
    collect/pmu.cpp
    model/text.cpp
    platform/ipc/counter_socket_linux.cpp
    platform/files/files_linux.cpp
    platform/perf/perf_event_linux.cpp
)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/core/)

add_executable(loadline-perf-helper main.cpp ${sources})
target_include_directories(loadline-perf-helper PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(loadline-perf-helper PRIVATE fmt::fmt loadline_text_libraries)
target_compile_options(loadline-perf-helper PRIVATE -ffunction-sections -fdata-sections)
target_link_options(loadline-perf-helper PRIVATE LINKER:--gc-sections,--as-needed)
