target_sources(loadline-unit-tests PRIVATE
    kept_recordings_test.cpp
    spool_owner_test.cpp
    spool_test.cpp
)
target_link_libraries(loadline-unit-tests PRIVATE GTest::gmock)
