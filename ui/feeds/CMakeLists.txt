target_sources(loadline_ui PRIVATE
    backlog.cpp
    detail_loader.cpp
    export_job.cpp
    feed.cpp
    file_feed.cpp
    live_feed.cpp
    saving.cpp
    source_requests.cpp
    spooled_feed.cpp
    stored_recording.cpp
    prometheus/fleet_reading.cpp
    prometheus/fleet_request.cpp
    prometheus/http_fetch.cpp
    ssh/askpass.cpp
    ssh/jump_options.cpp
    ssh/ssh_feed.cpp
)
