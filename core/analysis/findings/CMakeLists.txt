target_sources(loadline_core PRIVATE
    finding.cpp
    growth.cpp
    scope.cpp
)
