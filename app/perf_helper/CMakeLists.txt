add_executable(loadline-perf-helper main.cpp)
target_link_libraries(loadline-perf-helper PRIVATE loadline_core)
# It runs as root, so it carries and loads only what it calls.
target_link_options(loadline-perf-helper PRIVATE LINKER:--gc-sections,--as-needed,-z,relro,-z,now)

set(policy org.loadline.perf-helper.policy)
configure_file(${PROJECT_SOURCE_DIR}/resources/polkit/${policy}.in ${policy} @ONLY)
install(TARGETS loadline-perf-helper DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/loadline)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${policy} DESTINATION ${CMAKE_INSTALL_DATADIR}/polkit-1/actions)
