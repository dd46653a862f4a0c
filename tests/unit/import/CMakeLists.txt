target_sources(loadline-unit-tests PRIVATE
    frames_test.cpp
    series_ids_test.cpp
    text_reader_test.cpp
    times_test.cpp
)
