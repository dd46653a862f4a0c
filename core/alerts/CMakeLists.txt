target_sources(loadline_core PRIVATE alert_engine.cpp alert_rule.cpp threshold_watch.cpp)
