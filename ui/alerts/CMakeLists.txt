# One file uses it, by <QtDBus/...>, so the others are compiled without its flags.
target_link_libraries(loadline_ui PRIVATE $<LINK_ONLY:Qt6::DBus>)

target_sources(loadline_ui PRIVATE
    alert_control.cpp
    alert_store.cpp
    alert_text.cpp
    alerts_dialog.cpp
    marker_field.cpp
    notifier.cpp
    rule_editor.cpp
)
