# Programs that the tests run under Wine. They land beside loadline-cli.exe.
add_executable(witness witness.cpp)
target_link_options(witness PRIVATE -municode)
add_executable(family family.cpp)

# As a user would build them: the oldest standard that the probe promises, and no library of Loadline's.
add_executable(render ${PROJECT_SOURCE_DIR}/core/sdk/examples/render.cpp)
add_executable(probed probed.cpp)
add_library(probed-plugin MODULE probed.cpp)
set_target_properties(render probed probed-plugin PROPERTIES
    CXX_STANDARD 17 INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR} PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# These lie apart, and the tests copy them to where they want them. Unoptimized, they compile far sooner.
set(fake_nvml ${PROJECT_SOURCE_DIR}/tests/support/fake_nvml)
add_library(nvml MODULE ${fake_nvml}/dispatch.cpp ${fake_nvml}/fake_features.cpp ${fake_nvml}/fake_nvml.cpp
    ${fake_nvml}/scenario.cpp)
add_library(fake-pdh MODULE fake_pdh.cpp)
set_target_properties(fake-pdh PROPERTIES OUTPUT_NAME pdh)
set_target_properties(nvml fake-pdh PROPERTIES
    INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR} PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes
    COMPILE_OPTIONS -O0 LINK_LIBRARIES nlohmann_json::nlohmann_json)
