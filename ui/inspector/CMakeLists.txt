target_sources(loadline_ui PRIVATE
    inspector.cpp
    range_report.cpp
    report.cpp
    report_loader.cpp
    report_model.cpp
    report_view.cpp
)
