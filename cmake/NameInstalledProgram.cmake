# Runs during `cmake --install`. Writes `source` to `file` with the full path of `program` in place of the pattern
# `placeholder`, whose group, if it has one, is kept. `file` and `program` may be relative to the prefix.
function(name_installed_program source file placeholder program)
    set(prefix "${CMAKE_INSTALL_PREFIX}/") # For the prefix /, the variable is empty.
    cmake_path(ABSOLUTE_PATH prefix)
    cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY "${prefix}" NORMALIZE)
    cmake_path(ABSOLUTE_PATH program BASE_DIRECTORY "${prefix}" NORMALIZE)
    if("$ENV{DESTDIR}" STREQUAL "")
        # Loadline finds the helper from /proc/self/exe, which has no links in it, and polkit compares the text.
        file(REAL_PATH "${program}" program)
    endif()

    if(file MATCHES "\\.policy$")
        string(REPLACE "&" "&amp;" program "${program}")
        string(REPLACE "<" "&lt;" program "${program}")
    else() # Desktop entries and systemd units agree on these two rules.
        string(REPLACE "%" "%%" program "${program}")
        if(NOT program MATCHES "^[-+./_A-Za-z0-9]+$")
            set(program "\"${program}\"")
        endif()
    endif()

    file(READ "${source}" text)
    string(REGEX MATCH "${placeholder}" found "${text}")
    string(REPLACE "${found}" "${CMAKE_MATCH_1}${program}" text "${text}")
    file(WRITE "$ENV{DESTDIR}${file}" "${text}")
endfunction()
