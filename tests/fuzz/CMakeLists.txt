set(parsers agent capture fdinfo monitor pmu prometheus stat tables text)

if(NOT LOADLINE_FUZZ)
    # Compiled in every build, so that they keep up with the code and are linted.
    list(TRANSFORM parsers APPEND _fuzzer.cpp)
    add_library(loadline_fuzzers OBJECT ${parsers} consume.cpp mutate.cpp)
    set_target_properties(loadline_fuzzers PROPERTIES UNITY_BUILD OFF) # Each defines libFuzzer's entry point.
    target_link_libraries(loadline_fuzzers PRIVATE loadline_core)
    return()
endif()

find_package(fmt REQUIRED)
find_package(zstd REQUIRED)

# Only the parsers and what they feed, since instrumented code is slow to compile.
get_target_property(sources loadline_core SOURCES)
list(FILTER sources INCLUDE REGEX "/core/(model|history|formats)/|/(agent_reader|bounded_directory|frame_codec|message_stream|messages|remote_clock|splicer|fdinfo|busy_window|client_usage|proc_stat|pmu|code_page_linux|files_linux|system_linux|input_file_linux)\\.cpp$")
list(FILTER sources EXCLUDE REGEX "/formats/kept/|/[a-z_]*(spool|writer|export|version)[a-z_]*\\.cpp$")
add_library(loadline_fuzzed STATIC ${sources} consume.cpp mutate.cpp)
target_include_directories(loadline_fuzzed PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(loadline_fuzzed PUBLIC fmt::fmt zstd::libzstd_shared PRIVATE loadline_text_libraries)
target_compile_options(loadline_fuzzed PUBLIC -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)
foreach(parser IN LISTS parsers)
    add_executable(fuzz-${parser} ${parser}_fuzzer.cpp)
    target_link_libraries(fuzz-${parser} PRIVATE loadline_fuzzed)
    target_link_options(fuzz-${parser} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz-${parser})
endforeach()
