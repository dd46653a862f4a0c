target_sources(loadline-unit-tests PRIVATE
    dram_access_test.cpp
    dram_collector_test.cpp
    peak_test.cpp
    platforms_test.cpp
    pmu_test.cpp
    reopening_test.cpp
    resctrl_test.cpp
    software_pmu_test.cpp
)
