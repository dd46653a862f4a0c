target_sources(loadline_core PRIVATE
    counter_support.cpp
    counters_collector.cpp
    process_counters.cpp
)
