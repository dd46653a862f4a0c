target_sources(loadline_core PRIVATE
    percentile_search.cpp
    phase_sums.cpp
    phases.cpp
    range_estimate.cpp
    range_statistics.cpp
    range_totals.cpp
    read_snapshot.cpp
    running_summary.cpp
    statistics.cpp
)
add_subdirectory(findings)
add_subdirectory(comparison)
