target_sources(loadline_ui PRIVATE
    banner.cpp
    cell_text.cpp
    closing_guard.cpp
    duration_box.cpp
    flat_header.cpp
    folded_notes.cpp
    follow_theme.cpp
    job.cpp
    job_runner.cpp
    labels.cpp
    log_view.cpp
    progress_strip.cpp
    size_editor.cpp
    switch_model.cpp
    terminal_text.cpp
)
