target_sources(loadline_ui PRIVATE
    delete_question.cpp
    earlier_control.cpp
    earlier_dialog.cpp
    limits_editor.cpp
    recording_library.cpp
    recording_list.cpp
    recording_model.cpp
    recording_text.cpp
    recording_view.cpp
)
