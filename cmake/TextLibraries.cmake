# utfcpp, RapidJSON and Howard Hinnant's date, which are only headers. Their own CMake packages are passed over: the
# names of their targets differ between the versions that Debian and Ubuntu have.
add_library(loadline_text_libraries INTERFACE)
foreach(header IN ITEMS utf8.h rapidjson/encodedstream.h date/date.h)
    string(MAKE_C_IDENTIFIER LOADLINE_FOLDER_OF_${header} folder)
    if(LOADLINE_LIBRARY_HEADERS)
        set(${folder} ${LOADLINE_LIBRARY_HEADERS}/include)
    endif()
    find_path(${folder} ${header} PATHS /usr/include/utf8cpp REQUIRED)
    target_include_directories(loadline_text_libraries SYSTEM INTERFACE ${${folder}})
endforeach()
