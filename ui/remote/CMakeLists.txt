target_link_libraries(loadline_ui PRIVATE Qt6::Network)
target_sources(loadline_ui PRIVATE
    askpass.cpp
    connect_dialog.cpp
    jump_options.cpp
    link_offers.cpp
    link_text.cpp
    prompt_queue.cpp
    recent_hosts.cpp
    ssh_feed.cpp
    ssh_hosts.cpp
)
