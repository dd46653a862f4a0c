target_sources(loadline_core PRIVATE
    percentile_search.cpp
    range_estimate.cpp
    range_statistics.cpp
    range_totals.cpp
    read_snapshot.cpp
    statistics.cpp
)
add_subdirectory(findings)
