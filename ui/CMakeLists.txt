find_package(Qt6 REQUIRED COMPONENTS DBus Network Svg)

# AUTOMOC finds a header that has its source file's name; list any other header with a Q_OBJECT as a source.
add_library(loadline_ui STATIC)
set_target_properties(loadline_ui PROPERTIES AUTOMOC ON)
target_link_libraries(loadline_ui PUBLIC Qt6::Widgets loadline_core PRIVATE QCustomPlotQt6::QCustomPlotQt6 Qt6::Svg)
target_sources(loadline_ui PRIVATE
    configuration.cpp main_window.cpp main_window_menus.cpp navigation.cpp presenter.cpp time_actions.cpp)

add_subdirectory(theme)
add_subdirectory(desktop)
add_subdirectory(timeline)
add_subdirectory(alerts)
add_subdirectory(compare)
add_subdirectory(earlier)
add_subdirectory(feeds)
add_subdirectory(findings)
add_subdirectory(hosts)
add_subdirectory(inspector)
add_subdirectory(launch)
add_subdirectory(models)
add_subdirectory(panels)
add_subdirectory(prometheus)
add_subdirectory(remote)
add_subdirectory(workspace)

target_precompile_headers(loadline_ui PRIVATE ${qt_headers})
