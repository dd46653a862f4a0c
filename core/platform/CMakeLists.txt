target_sources(loadline_core PRIVATE
    affinity_linux.cpp
    clock_linux.cpp
    counter_socket_linux.cpp
    files_linux.cpp
    helper_process_linux.cpp
    intel_query_linux.cpp
    input_file_linux.cpp
    job_log_linux.cpp
    kept_file.cpp
    launch_linux.cpp
    log.cpp
    memory_file_linux.cpp
    perf_event_linux.cpp
    process_group_linux.cpp
    output_file_linux.cpp
    shared_library_linux.cpp
    signal_witness_linux.cpp
    signals_linux.cpp
    streaming_copy_linux.cpp
    system_linux.cpp
    task_counter_linux.cpp
    terminal_linux.cpp
    private_files_linux.cpp
    user_folders_linux.cpp
    worker.cpp
)

# Relative, so that an installation can be moved.
file(RELATIVE_PATH helper_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/loadline)
set_source_files_properties(helper_process_linux.cpp TARGET_DIRECTORY loadline_core
    PROPERTIES COMPILE_DEFINITIONS LOADLINE_HELPER_FOLDER_FROM_BIN="${helper_folder}")
