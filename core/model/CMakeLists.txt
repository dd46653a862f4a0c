target_sources(loadline_core PRIVATE
    catalogue.cpp
    cgroup_path.cpp
    digest.cpp
    directory.cpp
    foreign_metrics.cpp
    frame.cpp
    program_names.cpp
    reading.cpp
    repeated_checkpoints.cpp
    resolution.cpp
    secrets.cpp
    source.cpp
    summary.cpp
    text.cpp
    units.cpp
    version.cpp
    watch_list.cpp
)
if(MINGW) # At -O1, GCC 12 takes an empty std::optional that is moved for an uninitialised one.
    set_source_files_properties(digest.cpp TARGET_DIRECTORY loadline_core
        PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
endif()
set_source_files_properties(version.cpp TARGET_DIRECTORY loadline_core
    PROPERTIES COMPILE_DEFINITIONS LOADLINE_VERSION="${PROJECT_VERSION}")
