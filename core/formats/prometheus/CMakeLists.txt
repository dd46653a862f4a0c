target_sources(loadline_core PRIVATE
    labels.cpp
    names.cpp
)
