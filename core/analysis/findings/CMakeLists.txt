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
