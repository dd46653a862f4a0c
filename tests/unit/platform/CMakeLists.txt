target_sources(loadline-unit-tests PRIVATE http_server_test.cpp log_test.cpp output_file_test.cpp)
target_link_libraries(loadline-unit-tests PRIVATE loadline_http)
