target_sources(loadline_core PRIVATE
    cgroup_files.cpp
    cgroup_meter.cpp
    cgroup_mounts.cpp
    cpu_set.cpp
    limits_collector.cpp
    members.cpp
    oom_watch.cpp
    usable_cpu.cpp
)
