target_sources(loadline_core PRIVATE
    detail_loader.cpp
    disk_account.cpp
    disk_meter.cpp
    identify.cpp
    memory_kinds.cpp
    origin.cpp
    proc_stat.cpp
    proc_status.cpp
    process_meter.cpp
    process_source.cpp
    process_table.cpp
    survey_rates.cpp
    tree_account.cpp
    tree_sum.cpp
    watch_set.cpp
    watched_processes.cpp
)
