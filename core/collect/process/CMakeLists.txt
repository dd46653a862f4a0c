target_sources(loadline_core PRIVATE
    detail_loader.cpp
    disk_rates.cpp
    orphan_links.cpp
    proc_stat.cpp
    proc_status.cpp
    process_source.cpp
    process_table.cpp
    tree_account.cpp
    tree_sum.cpp
    watch_set.cpp
    watched_processes.cpp
)

# Each OS has its own version of these.
set(own detail_reader.cpp disk_meter.cpp identify.cpp process_discovery.cpp process_meter.cpp)
if(WIN32)
    list(TRANSFORM own PREPEND windows/)
else()
    list(APPEND own origin.cpp)
endif()
target_sources(loadline_core PRIVATE ${own})
