target_sources(loadline-unit-tests PRIVATE
    host_test.cpp
)
