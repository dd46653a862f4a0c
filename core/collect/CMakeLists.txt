target_sources(loadline_core PRIVATE
    batch.cpp
    cpu_share.cpp
    pmu.cpp
    registry.cpp
)
add_subdirectory(process)
add_subdirectory(thread)
add_subdirectory(pss)
add_subdirectory(counters)
add_subdirectory(host)
add_subdirectory(limits)
add_subdirectory(nvidia)
add_subdirectory(drm)
add_subdirectory(dram)
add_subdirectory(probe)
