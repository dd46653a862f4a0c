target_sources(loadline_core PRIVATE
    cpu_contention.cpp
    cpu_quota.cpp
    finding.cpp
    growth.cpp
    io_bound.cpp
    job_load.cpp
    memory_growth.cpp
    scope.cpp
    single_thread_bound.cpp
)
target_sources(loadline_core PRIVATE
    dram_bound.cpp
    gpu_bound.cpp
    gpu_imbalance.cpp
    gpu_jobs.cpp
    gpu_memory_growth.cpp
    gpu_memory_pool.cpp
    gpu_memory_pressure.cpp
    gpu_starved.cpp
    gpu_throttled.cpp
)
