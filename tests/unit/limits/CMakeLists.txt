target_sources(loadline-unit-tests PRIVATE limits_test.cpp)
