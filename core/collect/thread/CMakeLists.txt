target_sources(loadline_core PRIVATE
    scheduler_counts.cpp
    thread_collector.cpp
    thread_detail.cpp
    thread_meter.cpp
)
