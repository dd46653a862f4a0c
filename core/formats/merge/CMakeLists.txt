target_sources(loadline_core PRIVATE
    machine_merge.cpp
    merged_source.cpp
    series_merge.cpp
    task_merge.cpp
)
