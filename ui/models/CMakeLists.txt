target_sources(loadline_ui PRIVATE
    process_arrangement.cpp
    process_cells.cpp
    process_exits.cpp
    process_history.cpp
    process_model.cpp
    process_node.cpp
    thread_heat.cpp
    thread_index.cpp
    thread_model.cpp
    thread_rows.cpp
    thread_text.cpp
    watch_edits.cpp
    watch_rule.cpp
)
