target_sources(loadline_core PRIVATE
    block_reader.cpp
    descriptor_search.cpp
    probe_collector.cpp
    probe_meter.cpp
    probe_times.cpp
)
