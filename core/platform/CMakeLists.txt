target_sources(loadline_core PRIVATE
    file_system.cpp
    kept_file.cpp
    log.cpp
    private_files.cpp
    process_names.cpp
    worker.cpp
)

if(WIN32)
    target_sources(loadline_core PRIVATE
        clock_windows.cpp
        code_page_windows.cpp
        command_line_windows.cpp
        files_windows.cpp
        gpu_adapters_windows.cpp
        gpu_counters_windows.cpp
        input_file_windows.cpp
        launch_windows.cpp
        memory_file_windows.cpp
        output_file_windows.cpp
        private_files_windows.cpp
        processors_windows.cpp
        shared_library_windows.cpp
        signals_windows.cpp
        system_windows.cpp
        task_list_windows.cpp
        terminal_windows.cpp
        user_folders_windows.cpp
        win32_windows.cpp
    )
    target_link_libraries(loadline_core PRIVATE ntdll setupapi)
    return()
endif()

target_sources(loadline_core PRIVATE
    affinity_linux.cpp
    clock_linux.cpp
    code_page_linux.cpp
    counter_socket_linux.cpp
    duplex_linux.cpp
    file_usage_linux.cpp
    files_linux.cpp
    helper_process_linux.cpp
    installation_linux.cpp
    intel_query_linux.cpp
    input_file_linux.cpp
    job_log_linux.cpp
    launch_linux.cpp
    memory_file_linux.cpp
    orphans_linux.cpp
    perf_event_linux.cpp
    piped_process_linux.cpp
    process_group_linux.cpp
    output_file_linux.cpp
    shared_library_linux.cpp
    signal_witness_linux.cpp
    signals_linux.cpp
    spawn_linux.cpp
    streaming_copy_linux.cpp
    system_linux.cpp
    task_counter_linux.cpp
    terminal_linux.cpp
    private_files_linux.cpp
    user_folders_linux.cpp
)

# Relative, so that an installation can be moved.
file(RELATIVE_PATH helper_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/loadline)
set_source_files_properties(installation_linux.cpp TARGET_DIRECTORY loadline_core
    PROPERTIES COMPILE_DEFINITIONS LOADLINE_HELPER_FOLDER_FROM_BIN="${helper_folder}")

# A library of its own, so that only loadline-cli needs cpp-httplib.
add_library(loadline_http STATIC http_loader_linux.cpp)
target_link_libraries(loadline_http PUBLIC loadline_core)
set(LOADLINE_HTTPLIB_HEADER_DIR "" CACHE PATH "Folder of cpp-httplib's single header, in place of the system's library")
if(LOADLINE_HTTPLIB_HEADER_DIR)
    target_sources(loadline_http PRIVATE http_server_linux.cpp)
    target_include_directories(loadline_http SYSTEM PRIVATE ${LOADLINE_HTTPLIB_HEADER_DIR})
else()
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib>=0.11)
    # A distribution's build brings in OpenSSL, which would be a third of the recorder's memory. Only `serve` loads it.
    add_library(loadline-http MODULE http_server_linux.cpp)
    set_target_properties(loadline-http PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
    target_include_directories(loadline-http PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(loadline-http PRIVATE PkgConfig::HTTPLIB)
    target_link_options(loadline-http PRIVATE LINKER:-z,nodelete)
    target_compile_definitions(loadline_http PRIVATE LOADLINE_HTTP_MODULE="loadline-http.so")
    add_dependencies(loadline_http loadline-http)
endif()
