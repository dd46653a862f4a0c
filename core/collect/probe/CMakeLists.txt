target_sources(loadline_core PRIVATE
    block_reader.cpp
    probe_collector.cpp
    probe_meter.cpp
)
if(WIN32)
    target_sources(loadline_core PRIVATE descriptor_search_windows.cpp)
else()
    target_sources(loadline_core PRIVATE descriptor_search.cpp)
endif()
