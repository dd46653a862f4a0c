add_executable(loadline-bench-window EXCLUDE_FROM_ALL
    crowd.cpp
    frames.cpp
    hosts.cpp
    job_capture.cpp
    main.cpp
    plain_plot.cpp
    stalls.cpp
    timing.cpp
)
target_link_libraries(loadline-bench-window PRIVATE loadline_ui QCustomPlotQt6::QCustomPlotQt6)
