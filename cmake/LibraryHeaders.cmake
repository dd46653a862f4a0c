# For cross-builds: fmt, spdlog, CLI11, nlohmann-json and Boost from their headers alone. TextLibraries.cmake
# finds its own in the same folder.
set(library_headers ${LOADLINE_LIBRARY_HEADERS}/include)

# With FMT_HEADER_ONLY, every source would compile all of fmt again.
configure_file(${CMAKE_CURRENT_LIST_DIR}/fmt_library.cpp.in fmt_library.cpp COPYONLY)
add_library(loadline_fmt STATIC ${PROJECT_BINARY_DIR}/fmt_library.cpp)
target_include_directories(loadline_fmt SYSTEM PUBLIC ${library_headers})

# find_package() looks in this folder first.
foreach(target IN ITEMS fmt::fmt spdlog::spdlog CLI11::CLI11 nlohmann_json::nlohmann_json Boost::headers)
    add_library(${target} ALIAS loadline_fmt)
    string(REGEX REPLACE "::.*" "" package ${target})
    file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}Config.cmake CONTENT "")
    file(CONFIGURE OUTPUT ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/${package}ConfigVersion.cmake
        CONTENT "set(PACKAGE_VERSION_COMPATIBLE TRUE)")
endforeach()
