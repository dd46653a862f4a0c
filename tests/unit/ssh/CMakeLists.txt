target_sources(loadline-unit-tests PRIVATE ssh_command_test.cpp ssh_copy_test.cpp)
