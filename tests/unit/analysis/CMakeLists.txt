target_sources(loadline-unit-tests PRIVATE range_statistics_test.cpp)
target_sources(loadline-unit-tests PRIVATE cpu_findings_test.cpp memory_growth_test.cpp scene.cpp)
target_sources(loadline-unit-tests PRIVATE scene.cpp)
target_sources(loadline-unit-tests PRIVATE comparison_test.cpp)
