target_sources(loadline_ui PRIVATE
    host.cpp
    host_controls.cpp
    host_desk.cpp
    host_files.cpp
    host_panes.cpp
)
