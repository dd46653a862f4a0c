if(WIN32)
    target_sources(loadline_core PRIVATE windows/opened_thread.cpp windows/thread_collector.cpp)
    return()
endif()

target_sources(loadline_core PRIVATE
    run_queue_wait.cpp
    thread_collector.cpp
    thread_detail.cpp
    thread_meter.cpp
    thread_state.cpp
)
