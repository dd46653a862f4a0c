target_sources(loadline_core PRIVATE
    event_merge.cpp
    machine_merge.cpp
    merged_source.cpp
    series_merge.cpp
    shifted_source.cpp
    task_merge.cpp
)
