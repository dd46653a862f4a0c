# Found, not listed, so that a new page needs only its own files and its line in registry.cpp.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(loadline_ui PRIVATE ${sources} page.h)
