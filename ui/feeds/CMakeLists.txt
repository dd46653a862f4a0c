target_sources(loadline_ui PRIVATE
    backlog.cpp
    detail_loader.cpp
    export_job.cpp
    feed.cpp
    file_feed.cpp
    job.cpp
    live_feed.cpp
    saving.cpp
    source_requests.cpp
    spooled_feed.cpp
    stored_recording.cpp
)
