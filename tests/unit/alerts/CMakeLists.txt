target_sources(loadline-unit-tests PRIVATE alert_engine_test.cpp)
