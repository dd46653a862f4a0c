target_sources(loadline_ui PRIVATE
    configuration.cpp
    preferences.cpp
)
