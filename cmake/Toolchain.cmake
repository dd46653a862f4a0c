# Language level, warnings, sanitizers and build speed, for every target.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Designated initializers leave fields out on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 reports overlaps in plain std::string concatenation (GCC bug 105329).
    add_compile_options(-Wno-restrict)
endif()
if(LOADLINE_WERROR)
    add_compile_options(-Werror)
endif()

if(LOADLINE_SANITIZE)
    add_compile_options(-fsanitize=${LOADLINE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${LOADLINE_SANITIZE})
endif()

find_program(LOADLINE_CCACHE ccache)
if(LOADLINE_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # Paths relative to the checkout let clones in other folders share the cache.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${LOADLINE_CCACHE})
    if(LOADLINE_PRECOMPILE) # See "Precompiled headers" in ccache(1).
        list(INSERT CMAKE_CXX_COMPILER_LAUNCHER 1 CCACHE_SLOPPINESS=pch_defines,time_macros)
        add_compile_options(-fpch-preprocess)
    endif()
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold LOADLINE_HAS_MOLD)
if(LOADLINE_HAS_MOLD AND NOT LOADLINE_SANITIZE)
    add_link_options(-fuse-ld=mold)
endif()
