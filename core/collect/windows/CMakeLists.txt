target_sources(loadline_core PRIVATE
    ../limits/cpu_set.cpp
    ../pmu.cpp
    absent_sources.cpp
    affinity_collector.cpp
)
