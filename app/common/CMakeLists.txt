find_package(CLI11 2.1 REQUIRED)

add_library(loadline_app_common STATIC
    messages.cpp
    option_parser.cpp
    options.cpp
    sampler_start.cpp
)
target_link_libraries(loadline_app_common PUBLIC loadline_core PRIVATE CLI11::CLI11)
compile_alone(loadline_app_common option_parser.cpp)
