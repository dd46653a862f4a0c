target_sources(loadline-unit-tests PRIVATE exposition_test.cpp)
