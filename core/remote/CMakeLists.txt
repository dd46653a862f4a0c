target_sources(loadline_core PRIVATE
    agent_connection.cpp
    agent_link.cpp
    agent_reader.cpp
    bounded_directory.cpp
    frame_codec.cpp
    link_failure.cpp
    login_slot.cpp
    message_stream.cpp
    messages.cpp
    remote_clock.cpp
    remote_session.cpp
    splicer.cpp
    ssh_command.cpp
    ssh_copy.cpp
)
