add_subdirectory(capture)
add_subdirectory(csv)
add_subdirectory(import)
add_subdirectory(kept)
add_subdirectory(merge)
add_subdirectory(trace)
if(NOT WIN32)
    add_subdirectory(prometheus)
endif()

target_sources(loadline_core PRIVATE
    checkpoint_series.cpp
    combine.cpp
    export.cpp
    export_excerpt.cpp
    live_writer.cpp
    lost_frames.cpp
    open_recording.cpp
    series_index.cpp
    write_queue.cpp
)
