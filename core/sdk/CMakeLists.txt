if(LOADLINE_TESTS)
    # As a user would build it: the oldest standard that the header promises, and no library of Loadline's.
    add_executable(loadline-example-render examples/render.cpp)
    set_target_properties(loadline-example-render PROPERTIES CXX_STANDARD 17)
    target_include_directories(loadline-example-render PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(loadline-example-render PRIVATE Threads::Threads)
endif()
