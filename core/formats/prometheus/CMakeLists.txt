target_sources(loadline_core PRIVATE
    exporter.cpp
    exposition.cpp
    labels.cpp
    names.cpp
    page.cpp
    thread_choice.cpp
)
