target_sources(loadline_core PRIVATE comparison.cpp matching.cpp series_rows.cpp task_matching.cpp)
