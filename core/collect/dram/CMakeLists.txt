target_sources(loadline_core PRIVATE
    absence.cpp
    bandwidth.cpp
    counter_set.cpp
    cpu_model.cpp
    dram_collector.cpp
    dram_report.cpp
    imc_counters.cpp
    memory_modules.cpp
    peak.cpp
    platforms.cpp
    resctrl.cpp
)

# Permission, and the check against a streaming copy.
target_sources(loadline_core PRIVATE
    copy_check.cpp
    copy_plan.cpp
    dram_access.cpp
    helper_grant.cpp
    perf_remedy.cpp
)
