# The Windows collectors over a simulated Windows, for what Wine cannot show. The linker takes these files in place of
# their Linux versions in the library, so they need a program of their own.
set(collectors
    host/windows/host_collector.cpp
    process/windows/detail_reader.cpp
    process/windows/disk_meter.cpp
    process/windows/identify.cpp
    process/windows/process_discovery.cpp
    process/windows/process_meter.cpp
    thread/windows/opened_thread.cpp
    thread/windows/thread_collector.cpp
    windows/affinity_collector.cpp
)
list(TRANSFORM collectors PREPEND ${PROJECT_SOURCE_DIR}/core/collect/)

add_executable(loadline-windows-unit-tests ${collectors} collectors_test.cpp simulated_windows.cpp)
target_link_libraries(loadline-windows-unit-tests PRIVATE loadline_core GTest::gtest_main)
add_test(NAME unit-windows COMMAND loadline-windows-unit-tests --gtest_brief=1)
