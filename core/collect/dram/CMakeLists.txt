target_sources(loadline_core PRIVATE
    bandwidth.cpp
    dram_collector.cpp
    dram_report.cpp
    imc_counters.cpp
)

# Permission, and the check against a streaming copy.
target_sources(loadline_core PRIVATE
    copy_check.cpp
    copy_plan.cpp
    dram_access.cpp
    helper_grant.cpp
    perf_remedy.cpp
)
