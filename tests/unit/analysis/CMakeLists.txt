target_sources(loadline-unit-tests PRIVATE range_statistics_test.cpp)
