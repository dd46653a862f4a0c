target_sources(loadline_core PRIVATE
    draft_file.cpp
    kept_folder.cpp
    kept_recordings.cpp
    sidecar.cpp
    spool_folder.cpp
    spool_owner.cpp
)
if(NOT WIN32) # Only the window writes spools.
    target_sources(loadline_core PRIVATE background_reader.cpp spool_writer.cpp)
endif()

find_package(nlohmann_json 3.9 REQUIRED)
target_link_libraries(loadline_core PRIVATE nlohmann_json::nlohmann_json)
