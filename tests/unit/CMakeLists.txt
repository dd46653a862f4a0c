find_package(GTest REQUIRED)

add_executable(loadline-unit-tests)
target_link_libraries(loadline-unit-tests PRIVATE loadline_test_support GTest::gtest_main)
add_test(NAME unit COMMAND loadline-unit-tests --gtest_brief=1)

foreach(area model platform process host limits sampling nvidia drm wddm dram probe history capture csv import export fleet exporter analysis alerts remote ssh sdk app windows)
    add_subdirectory(${area})
endforeach()
