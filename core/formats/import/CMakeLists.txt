target_sources(loadline_core PRIVATE
    data_rows.cpp
    frame_builder.cpp
    last_cells.cpp
    layout.cpp
    loadline_layouts.cpp
    numbers.cpp
    pass.cpp
    row_reader.cpp
    series_plan.cpp
    smi_fields.cpp
    smi_layout.cpp
    survey.cpp
    text_import.cpp
    text_reader.cpp
    times.cpp
)
