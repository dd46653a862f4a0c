target_sources(loadline-unit-tests PRIVATE
    queries_test.cpp
    scrape_frames_test.cpp
)
