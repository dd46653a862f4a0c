target_sources(loadline_core PRIVATE
    files/file_system.cpp
    files/kept_file.cpp
    files/private_files.cpp
    process/process_names.cpp
    system/log.cpp
    system/worker.cpp
)

if(WIN32)
    target_sources(loadline_core PRIVATE
        files/files_windows.cpp
        files/input_file_windows.cpp
        files/memory_file_windows.cpp
        files/output_file_windows.cpp
        files/private_files_windows.cpp
        files/user_folders_windows.cpp
        perf/gpu_adapters_windows.cpp
        perf/gpu_counters_windows.cpp
        process/launch_windows.cpp
        process/signals_windows.cpp
        process/task_list_windows.cpp
        system/clock_windows.cpp
        system/code_page_windows.cpp
        system/processors_windows.cpp
        system/shared_library_windows.cpp
        system/system_windows.cpp
        system/terminal_windows.cpp
        system/win32_windows.cpp
    )
    target_link_libraries(loadline_core PRIVATE ntdll setupapi)
    return()
endif()

target_sources(loadline_core PRIVATE
    files/file_usage_linux.cpp
    files/files_linux.cpp
    files/input_file_linux.cpp
    files/job_log_linux.cpp
    files/memory_file_linux.cpp
    files/output_file_linux.cpp
    files/private_files_linux.cpp
    files/user_folders_linux.cpp
    ipc/counter_socket_linux.cpp
    ipc/duplex_linux.cpp
    ipc/piped_process_linux.cpp
    perf/intel_query_linux.cpp
    perf/perf_event_linux.cpp
    perf/streaming_copy_linux.cpp
    perf/task_counter_linux.cpp
    process/affinity_linux.cpp
    process/helper_process_linux.cpp
    process/launch_linux.cpp
    process/orphans_linux.cpp
    process/process_group_linux.cpp
    process/signals_linux.cpp
    process/spawn_linux.cpp
    system/clock_linux.cpp
    system/code_page_linux.cpp
    system/installation_linux.cpp
    system/shared_library_linux.cpp
    system/system_linux.cpp
    system/terminal_linux.cpp
)

# Relative, so that an installation can be moved.
file(RELATIVE_PATH helper_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/loadline)
set_source_files_properties(system/installation_linux.cpp TARGET_DIRECTORY loadline_core
    PROPERTIES COMPILE_DEFINITIONS LOADLINE_HELPER_FOLDER_FROM_BIN="${helper_folder}")

# A library of its own, so that only loadline-cli waits for Boost.Beast to compile.
find_package(Boost 1.74 CONFIG REQUIRED)
add_library(loadline_http STATIC ipc/http_server_linux.cpp)
target_link_libraries(loadline_http PUBLIC loadline_core PRIVATE Boost::headers)
