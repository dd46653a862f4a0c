find_package(Threads REQUIRED)

add_library(loadline_test_support STATIC scratch_tree.cpp soak.cpp)
target_link_libraries(loadline_test_support PUBLIC loadline_core)
add_subdirectory(fake_nvml)
add_subdirectory(replay)

add_library(bad-disk MODULE bad_disk.cpp)
set_target_properties(bad-disk PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_options(bad-disk PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(bad-disk PRIVATE -fno-sanitize=all)
target_link_libraries(bad-disk PRIVATE ${CMAKE_DL_LIBS})

# Built without sanitizers, whose own threads and memory would change the size of the loads.
add_executable(loadline-workload workload.cpp)
target_compile_options(loadline-workload PRIVATE -fno-sanitize=all)
target_link_options(loadline-workload PRIVATE -fno-sanitize=all)
target_link_libraries(loadline-workload PRIVATE Threads::Threads)
