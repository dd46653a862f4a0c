find_package(GTest REQUIRED)
include(GoogleTest)
set(CMAKE_GTEST_DISCOVER_TESTS_DISCOVERY_MODE PRE_TEST)

add_executable(loadline-unit-tests)
target_link_libraries(loadline-unit-tests PRIVATE loadline_test_support GTest::gtest_main)
gtest_discover_tests(loadline-unit-tests TEST_PREFIX unit. NO_PRETTY_VALUES PROPERTIES LABELS unit)

foreach(area model platform process host limits sampling nvidia drm wddm dram probe history capture kept csv import export fleet exporter analysis alerts remote ssh sdk app windows)
    add_subdirectory(${area})
endforeach()

target_precompile_headers(loadline-unit-tests PRIVATE ${standard_headers} <filesystem> <gmock/gmock.h>)
