# QCustomPlotQt6::QCustomPlotQt6: the system's library, or one made from QCustomPlot's two source files.
set(LOADLINE_QCUSTOMPLOT_SOURCE_DIR "" CACHE PATH "Folder of qcustomplot.cpp and qcustomplot.h, in place of the system's library")

find_package(Qt6 REQUIRED COMPONENTS PrintSupport) # QCustomPlot links it, but does not look for it.

if(NOT LOADLINE_QCUSTOMPLOT_SOURCE_DIR)
    find_package(QCustomPlotQt6 QUIET)
    if(NOT QCustomPlotQt6_FOUND)
        message(FATAL_ERROR "QCustomPlot for Qt 6 is not installed. Install it, or give its source's folder with "
            "-DLOADLINE_QCUSTOMPLOT_SOURCE_DIR=DIR, or leave out the window with -DLOADLINE_GUI=OFF.")
    endif()
    return()
endif()

set(qcustomplot_sources ${LOADLINE_QCUSTOMPLOT_SOURCE_DIR}/qcustomplot.cpp ${LOADLINE_QCUSTOMPLOT_SOURCE_DIR}/qcustomplot.h)
foreach(file IN LISTS qcustomplot_sources)
    if(NOT EXISTS ${file})
        message(FATAL_ERROR "LOADLINE_QCUSTOMPLOT_SOURCE_DIR: there is no ${file}")
    endif()
endforeach()

add_library(qcustomplot STATIC ${qcustomplot_sources})
add_library(QCustomPlotQt6::QCustomPlotQt6 ALIAS qcustomplot)
# Its warnings are not ours to mend.
set_target_properties(qcustomplot PROPERTIES AUTOMOC ON COMPILE_OPTIONS -w)
target_include_directories(qcustomplot SYSTEM PUBLIC ${LOADLINE_QCUSTOMPLOT_SOURCE_DIR})
target_link_libraries(qcustomplot PUBLIC Qt6::Widgets Qt6::PrintSupport)
