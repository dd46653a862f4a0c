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
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_compile_options(-Wno-deprecated-declarations) # It finds one inside GCC 12's std::stable_sort; GCC reports ours.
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
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_LIST_DIR}/ccache-launcher ${PROJECT_SOURCE_DIR} ${LOADLINE_CCACHE})
    add_compile_options(-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=) # So that __FILE__ is the same in every clone.
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        add_compile_options(-fpch-preprocess)
    else() # Clang's precompiled headers hold the checkout's path.
        set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
    endif()
endif()

include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=mold LOADLINE_HAS_MOLD)
if(LOADLINE_HAS_MOLD)
    # Without page-aligned segments, mold 1.10 and 2.3 can start RELRO in an unmapped page, and the program cannot load.
    add_link_options(-fuse-ld=mold LINKER:-z,separate-loadable-segments)
endif()
