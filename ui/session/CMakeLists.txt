target_sources(loadline_ui PRIVATE
    host.cpp
    session.cpp
    time_axis.cpp
)
