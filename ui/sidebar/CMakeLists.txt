target_sources(loadline_ui PRIVATE
    earlier/delete_question.cpp
    earlier/earlier_dialog.cpp
    earlier/limits_editor.cpp
    earlier/recording_library.cpp
    earlier/recording_list.cpp
    earlier/recording_view.cpp
    processes/process_columns.cpp
    processes/process_cursor.cpp
    processes/process_delegate.cpp
    processes/process_picker.cpp
    processes/process_rule_editor.cpp
    processes/process_rules.cpp
    processes/process_view.cpp
)
