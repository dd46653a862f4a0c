target_sources(loadline_core PRIVATE
    block.cpp
    block_scanner.cpp
    capture_reader.cpp
    capture_writer.cpp
    frames_block.cpp
    records.cpp
    spool_contents.cpp
    summary_block.cpp
    wire.cpp
)
if(NOT WIN32) # Only the window has spools.
    target_sources(loadline_core PRIVATE spool.cpp)
endif()

if(LOADLINE_ZSTD_ARCHIVE)
    cmake_path(GET LOADLINE_ZSTD_ARCHIVE PARENT_PATH zstd_libraries)
    target_include_directories(loadline_core SYSTEM PRIVATE ${zstd_libraries}/../include)
    target_link_libraries(loadline_core PRIVATE ${LOADLINE_ZSTD_ARCHIVE})
else()
    find_package(zstd REQUIRED)
    target_link_libraries(loadline_core PRIVATE zstd::libzstd_shared)
endif()
