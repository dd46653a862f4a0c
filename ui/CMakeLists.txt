find_package(Qt6 REQUIRED COMPONENTS DBus Network Svg)

# AUTOMOC finds a header that has its source file's name; list any other header with a Q_OBJECT as a source.
add_library(loadline_ui STATIC ${PROJECT_SOURCE_DIR}/resources/icons.qrc)
set_target_properties(loadline_ui PROPERTIES AUTOMOC ON AUTORCC ON)
target_link_libraries(loadline_ui
    PUBLIC Qt6::Widgets loadline_core
    PRIVATE QCustomPlotQt6::QCustomPlotQt6 Qt6::DBus Qt6::Network Qt6::Svg)

# The layers. Each includes only those before it (tools/check_includes.py).
foreach(layer settings theme widgets feeds session models timeline dialogs sidebar pages shell)
    add_subdirectory(${layer})
endforeach()

compile_alone(loadline_ui ${CMAKE_CURRENT_SOURCE_DIR}/timeline/chart/track_plot.cpp)
target_precompile_headers(loadline_ui PRIVATE ${qt_headers})
