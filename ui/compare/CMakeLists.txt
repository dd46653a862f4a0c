target_sources(loadline_ui PRIVATE baseline_worker.cpp compare_page.cpp comparison_report.cpp)
