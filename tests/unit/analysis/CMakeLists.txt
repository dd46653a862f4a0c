target_sources(loadline-unit-tests PRIVATE range_statistics_test.cpp)
target_sources(loadline-unit-tests PRIVATE scene.cpp)
