target_sources(loadline_ui PRIVATE
    actions.cpp
    host.cpp
    session.cpp
    time_axis.cpp
)
