target_sources(loadline-unit-tests PRIVATE sdk_test.cpp)
