target_sources(loadline_ui PRIVATE
    appearance.cpp
    clock_time.cpp
    flat_fusion.cpp
    icons.cpp
    names.cpp
    palettes.cpp
    portal_scheme.cpp
    process_colors.cpp
    reading_text.cpp
    text.cpp
    theme.cpp
)
