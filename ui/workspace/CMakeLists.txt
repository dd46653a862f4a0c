target_sources(loadline_ui PRIVATE
    file_actions.cpp
    load_control.cpp
    opening.cpp
    preferences.cpp
    preferences_dialog.cpp
    save_control.cpp
    unwritten_question.cpp
    workspace.cpp
)
