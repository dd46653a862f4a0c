# These call nothing of Windows', so they are tested on Linux too.
target_sources(loadline_core PRIVATE
    instance_name.cpp
    shared_gpus.cpp
    usage_meter.cpp
)
if(WIN32)
    target_sources(loadline_core PRIVATE wddm_collector_windows.cpp)
endif()
