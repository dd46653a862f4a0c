target_sources(loadline_core PRIVATE
    exporter.cpp
    exposition.cpp
    labels.cpp
    names.cpp
    page.cpp
)

# Reading back.
find_package(nlohmann_json 3.9 REQUIRED)
target_sources(loadline_core PRIVATE
    host_reader.cpp
    range_query.cpp
    reply.cpp
    scrape_frames.cpp
    scraped_series.cpp
    scrapes.cpp
    targets.cpp
)
target_link_libraries(loadline_core PRIVATE nlohmann_json::nlohmann_json)
