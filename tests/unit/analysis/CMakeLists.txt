target_sources(loadline-unit-tests PRIVATE range_statistics_test.cpp)
target_sources(loadline-unit-tests PRIVATE cpu_findings_test.cpp memory_growth_test.cpp scene.cpp)
target_sources(loadline-unit-tests PRIVATE comparison_test.cpp)
target_sources(loadline-unit-tests PRIVATE gpu_findings_test.cpp gpu_memory_findings_test.cpp running_summary_test.cpp)
