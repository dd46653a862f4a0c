target_sources(loadline_ui PRIVATE
    banner.cpp
    cell_text.cpp
    duration_box.cpp
    flat_header.cpp
    folded_notes.cpp
    follow_theme.cpp
    job.cpp
    labels.cpp
    log_view.cpp
    progress_strip.cpp
    size_editor.cpp
    terminal_text.cpp
)
