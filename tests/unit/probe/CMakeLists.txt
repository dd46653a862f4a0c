target_sources(loadline-unit-tests PRIVATE probe_test.cpp)
