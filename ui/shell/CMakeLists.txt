target_sources(loadline_ui PRIVATE
    control_bar.cpp
    desktop_actions.cpp
    earlier_control.cpp
    fleet_control.cpp
    host_controls.cpp
    live_indicator.cpp
    load_control.cpp
    main_window.cpp
    pane_focus.cpp
    panes.cpp
    ssh_hosts.cpp
    status_line.cpp
    window_memory.cpp
    workspace.cpp
)
