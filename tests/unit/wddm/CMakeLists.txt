target_sources(loadline-unit-tests PRIVATE wddm_test.cpp)
