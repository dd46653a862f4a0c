# find_package(Loadline) gives the target Loadline::probe, for #include <loadline_probe.h>.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/LoadlineTargets.cmake")
