# Programs that the tests run under Wine. They land beside loadline-cli.exe.
add_executable(witness witness.cpp)
target_link_options(witness PRIVATE -municode)
add_executable(family family.cpp)
