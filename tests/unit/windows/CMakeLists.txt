find_package(fmt REQUIRED)

# The Windows collectors over a simulated Windows, for what Wine cannot show. The library has their Linux versions, so
# they need a program of their own, which does not link it.
set(core ${PROJECT_SOURCE_DIR}/core)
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
list(TRANSFORM collectors PREPEND ${core}/collect/)
set(process detail_loader disk_rates orphan_links proc_status process_source process_table tree_account tree_sum
    watch_set watched_processes)
list(TRANSFORM process PREPEND collect/process/)
set(needed ${process} collect/batch collect/cpu_share collect/limits/cpu_set collect/pmu model/catalogue
    model/cgroup_path model/foreign_metrics model/program_names model/reading model/resolution model/secrets model/text
    model/version platform/files/files_linux platform/process/orphans_linux platform/system/system_linux
    platform/system/worker)
list(TRANSFORM needed REPLACE .+ ${core}/\\0.cpp)

add_executable(loadline-windows-unit-tests ${collectors} ${needed} collectors_test.cpp simulated_windows.cpp)
target_include_directories(loadline-windows-unit-tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(loadline-windows-unit-tests PRIVATE LOADLINE_VERSION="${PROJECT_VERSION}")
target_link_libraries(loadline-windows-unit-tests PRIVATE fmt::fmt loadline_text_libraries GTest::gtest_main)
target_precompile_headers(loadline-windows-unit-tests PRIVATE ${standard_headers})
gtest_discover_tests(loadline-windows-unit-tests TEST_PREFIX unit.windows. PROPERTIES LABELS unit)
