target_sources(loadline-unit-tests PRIVATE combine_test.cpp export_test.cpp)
