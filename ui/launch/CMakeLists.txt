target_sources(loadline_ui PRIVATE
    closing_guard.cpp
    job_page.cpp
    launch_control.cpp
    launch_dialog.cpp
    launch_request.cpp
    launched_job.cpp
    log_view.cpp
    output_pane.cpp
    recent_launches.cpp
    terminal_text.cpp
)
