find_package(Qt6 REQUIRED COMPONENTS DBus)

# Apart from loadline_ui, so that only the file that talks to the portal is compiled against Qt D-Bus.
add_library(loadline_portal STATIC portal_scheme.cpp)
set_target_properties(loadline_portal PROPERTIES AUTOMOC ON)
target_include_directories(loadline_portal PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(loadline_portal PRIVATE Qt6::DBus)

set_target_properties(loadline_ui PROPERTIES AUTORCC ON)
target_link_libraries(loadline_ui PRIVATE loadline_portal)
target_sources(loadline_ui PRIVATE
    ${PROJECT_SOURCE_DIR}/resources/icons.qrc
    appearance.cpp
    desktop_actions.cpp
    flat_fusion.cpp
    follow_theme.cpp
    icons.cpp
    palettes.cpp
    pane_focus.cpp
    shortcut_list.cpp
    window_memory.cpp
)
