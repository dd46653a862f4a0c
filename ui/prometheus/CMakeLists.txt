target_sources(loadline_ui PRIVATE
    fleet_control.cpp
    fleet_dialog.cpp
    fleet_reading.cpp
    fleet_request.cpp
    http_fetch.cpp
)
target_link_libraries(loadline_ui PRIVATE Qt6::Network)
