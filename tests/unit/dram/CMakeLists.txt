target_sources(loadline-unit-tests PRIVATE
    dram_access_test.cpp
    dram_collector_test.cpp
    pmu_test.cpp
    software_pmu_test.cpp
)
