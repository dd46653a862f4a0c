// The catalogue of units, tracks and metrics. A file that includes it first defines the macro of the rows that it wants.
// Headers take only the names, to check them at compile time; catalogue.cpp makes the tables.
// Captures, CSV files, settings and Prometheus hold the ids and the symbols, so those never change.

#ifdef UNIT
// UNIT(enumerator, symbol, base unit, other fields of UnitInfo...)
UNIT(One, "1", "")
UNIT(Percent, "%", "ratio", .integralBaseUnit = "seconds", .divisor = 100)
UNIT(Bytes, "B", "bytes", .step = 1024, .multiples = {"B", "KiB", "MiB", "GiB", "TiB"})
UNIT(BytesPerSecond, "B/s", "bytes_per_second", .integralBaseUnit = "bytes",
    .step = 1000, .multiples = {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"})
UNIT(PerSecond, "1/s", "per_second", .integralBaseUnit = "",
    .step = 1000, .multiples = {"/s", "k/s", "M/s", "G/s", "T/s"})
UNIT(Seconds, "s", "seconds")
UNIT(Watts, "W", "watts")
UNIT(Celsius, "°C", "celsius")
UNIT(Megahertz, "MHz", "hertz", .multiplier = 1e6)
#undef UNIT
#endif

#ifdef TRACK
// TRACK(id, title, subsystem, layout, other fields of Track...), from top to bottom
TRACK("gpu", "GPU", Gpu, PerDevice, .sources = "nvidia drm")
TRACK("gpu-memory", "GPU memory", GpuMemory, PerDevice, .stacked = true)
TRACK("gpu-system-memory", "GPU system memory", GpuMemory, PerDevice, .stacked = true)
TRACK("gpu-activity", "GPU activity", Gpu, PerDevice, .startsCollapsed = true)
TRACK("gpu-power", "GPU power", Gpu, PerDevice, .startsCollapsed = true)
TRACK("gpu-temperature", "GPU temperature", Gpu, PerDevice, .startsCollapsed = true)
TRACK("gpu-clock", "GPU clock", Gpu, PerDevice, .startsCollapsed = true)
TRACK("gpu-links", "GPU links", Gpu, PerDevice, .startsCollapsed = true)
TRACK("gpu-engines", "GPU engines", Gpu, PerDevice, .startsCollapsed = true)
TRACK("gpu-fan", "GPU fan", Gpu, PerDevice, .startsCollapsed = true)
TRACK("gpu-unused-memory", "GPU unused memory", GpuMemory, PerDevice, .startsCollapsed = true)
TRACK("gpu-evicted-memory", "GPU evicted memory", GpuMemory, PerDevice, .startsCollapsed = true)
TRACK("dram", "DRAM bandwidth", Dram, Single, .sources = "dram")
TRACK("machine-cpu", "Machine CPU", Cpu, Single, .sources = "host")
TRACK("frequency", "CPU frequency", Cpu, Single, .startsHidden = true)
TRACK("steal", "Stolen CPU time", Cpu, Single, .startsHidden = true)
TRACK("pressure", "Pressure stalls", Cpu, Single, .startsHidden = true)
TRACK("machine-memory", "Machine memory", Memory, Single, .startsCollapsed = true)
TRACK("swap", "Swap", Memory, Single, .startsHidden = true)
TRACK("swap-traffic", "Swap traffic", Memory, Single, .startsHidden = true)
TRACK("network", "Network", Io, Single, .startsHidden = true)
TRACK("infiniband", "InfiniBand", Io, Single, .startsHidden = true)
TRACK("cpu", "Process CPU", Cpu, Single)
TRACK("memory", "Process memory", Memory, Single)
TRACK("tmpfs", "Files in RAM", Memory, Single)
TRACK("memory-kinds", "Memory by kind", Memory, Single, .startsHidden = true)
TRACK("pss", "Proportional memory", Memory, Single, .sources = "pss", .startsHidden = true)
TRACK("disk", "Process disk", Io, Single, .startsCollapsed = true)
TRACK("operations", "Operations", Program, Single)
TRACK("syncs", "GPU syncs", Program, Single)
TRACK("pending", "Pending operations", Program, Single)
TRACK("values", "Named values", Program, Single)
TRACK("large-values", "Large named values", Program, Single)
TRACK("heap", "Heap", Program, Single)
TRACK("ipc", "Instructions per cycle", Program, Single)
TRACK("cycles", "Cycles and instructions", Program, Single, .startsHidden = true)
TRACK("cache", "Cache", Program, Single, .startsHidden = true)
TRACK("branches", "Branches", Program, Single, .startsHidden = true)
TRACK("threads", "Threads", Cpu, PerThread)
#undef TRACK
#endif

#ifdef METRIC
// METRIC(id, label, unit, kind, decimals, scope, aggregation, track, role, meaning, other fields of Metric...)
METRIC("gpu.utilization", "device", Percent, Rate, 2, Gpu, Max, "gpu", Line,
    "Share of time the GPU was busy.", .maximum = 100)
METRIC("gpu.memory.used", "device", Bytes, Level, 0, Gpu, Sum, "gpu-memory", Line,
    "Device memory in use, without the driver's reserve.", .limit = MetricId("gpu.memory.total"))
METRIC("gpu.memory.total", "size", Bytes, Level, 0, Gpu, Max, "gpu-memory", Limit,
    "Size of the device's memory.")
METRIC("gpu.memory.free", "free", Bytes, Level, 0, Gpu, Sum, "gpu-unused-memory", Line,
    "Device memory that can still be allocated.", .limit = MetricId("gpu.memory.total"))
METRIC("gpu.memory.reserved", "reserved", Bytes, Level, 0, Gpu, Sum, "gpu-unused-memory", Line,
    "Device memory that the driver keeps for itself.")
METRIC("gpu.engine.utilization", "engine", Percent, Rate, 2, Gpu, Max, "gpu-engines", Line,
    "Share of time one engine, such as the video encoder, was busy.", .maximum = 100)
METRIC("gpu.power", "power", Watts, Level, 2, Gpu, Sum, "gpu-power", Line,
    "Power draw.", .limit = MetricId("gpu.power.limit"))
METRIC("gpu.power.limit", "limit", Watts, Level, 2, Gpu, Max, "gpu-power", Limit,
    "The power draw above which the device slows down.")
METRIC("gpu.temperature", "temperature", Celsius, Level, 1, Gpu, Max, "gpu-temperature", Line,
    "Temperature of the GPU, or of the part named.")
METRIC("gpu.clock", "clock", Megahertz, Level, 0, Gpu, Max, "gpu-clock", Line,
    "Clock rate of the part named: graphics, sm, memory or video.")
METRIC("gpu.fan", "fan", Percent, Level, 2, Gpu, Max, "gpu-fan", Line,
    "Fan speed, of the device's nominal maximum.")
METRIC("gpu.throttle", "throttled", Percent, Rate, 2, Gpu, Max, "gpu", Band,
    "100 while the cause named by the part holds the clocks down, else 0.", .maximum = 100)
METRIC("gpu.sm.activity", "SM active", Percent, Rate, 2, Gpu, Max, "gpu-activity", Line,
    "Share of the streaming multiprocessors that had work, over time.", .maximum = 100)
METRIC("gpu.sm.occupancy", "occupancy", Percent, Rate, 2, Gpu, Max, "gpu-activity", Line,
    "Resident warps, of the most that the multiprocessors can hold.", .maximum = 100)
METRIC("gpu.tensor.activity", "tensor cores", Percent, Rate, 2, Gpu, Max, "gpu-activity", Line,
    "Share of time the tensor cores were busy.", .maximum = 100)
METRIC("gpu.memory.bandwidth", "memory bandwidth", Percent, Rate, 2, Gpu, Max, "gpu-activity", Line,
    "Traffic of the device's memory, of its peak.", .maximum = 100)
METRIC("gpu.memory.activity", "memory busy", Percent, Rate, 2, Gpu, Max, "gpu-activity", Line,
    "Share of time the device's memory was being read or written.", .maximum = 100)
METRIC("gpu.pcie.rx", "PCIe in", BytesPerSecond, Rate, 0, Gpu, Sum, "gpu-links", Line,
    "Traffic into the GPU over PCIe.")
METRIC("gpu.pcie.tx", "PCIe out", BytesPerSecond, Rate, 0, Gpu, Sum, "gpu-links", Line,
    "Traffic out of the GPU over PCIe.")
METRIC("gpu.nvlink.rx", "NVLink in", BytesPerSecond, Rate, 0, Gpu, Sum, "gpu-links", Line,
    "Traffic into the GPU over all its NVLinks.")
METRIC("gpu.nvlink.tx", "NVLink out", BytesPerSecond, Rate, 0, Gpu, Sum, "gpu-links", Line,
    "Traffic out of the GPU over all its NVLinks.")
METRIC("gpu.memory.system.used", "device", Bytes, Level, 0, Gpu, Sum, "gpu-system-memory", Line,
    "System memory in use by the GPU (GTT).", .limit = MetricId("gpu.memory.system.total"))
METRIC("gpu.memory.system.total", "size", Bytes, Level, 0, Gpu, Max, "gpu-system-memory", Limit,
    "The most system memory that the GPU may use.")
METRIC("process.gpu.utilization", "GPU", Percent, Rate, 2, GpuProcess, Sum, "gpu", Line,
    "The process's share of the GPU: its SM share on NVIDIA, its busiest engine elsewhere.", .maximum = 100)
METRIC("process.gpu.memory", "GPU memory", Bytes, Level, 0, GpuProcess, Sum, "gpu-memory", Line,
    "The process's memory resident on the device.", .limit = MetricId("gpu.memory.total"))
METRIC("process.gpu.memory.system", "GPU system memory", Bytes, Level, 0, GpuProcess, Sum, "gpu-system-memory", Line,
    "System memory that the process holds for the GPU (GTT, integrated GPUs).",
    .limit = MetricId("gpu.memory.system.total"))
METRIC("process.gpu.memory.evicted", "evicted", Bytes, Level, 0, GpuProcess, Sum, "gpu-evicted-memory", Line,
    "Memory that the process wants on the device, but that was pushed out to system memory.")
METRIC("process.gpu.engine.utilization", "engine", Percent, Rate, 2, GpuProcess, Sum, "gpu-engines", Line,
    "The process's share of the engine named by the part.", .maximum = 100)

METRIC("dram.total", "total", BytesPerSecond, Rate, 0, Socket, Sum, "dram", Line,
    "Reads and writes at the memory controllers, machine-wide.", .limit = MetricId("dram.peak"))
METRIC("dram.read", "read", BytesPerSecond, Rate, 0, Socket, Sum, "dram", Line,
    "Reads at the memory controllers, machine-wide.", .limit = MetricId("dram.peak"))
METRIC("dram.write", "write", BytesPerSecond, Rate, 0, Socket, Sum, "dram", Line,
    "Writes at the memory controllers, machine-wide.", .limit = MetricId("dram.peak"))
METRIC("dram.peak", "peak", BytesPerSecond, Level, 0, Socket, Max, "dram", Limit,
    "The theoretical peak: an estimate from the firmware's memory table, or the user's own figure.")
METRIC("dram.coverage", "coverage", Percent, Level, 2, Socket, Max, "", Detail,
    "Share of the memory-controller counters that answered.", .maximum = 100)
METRIC("dram.scheduled", "scheduled", Percent, Rate, 2, Socket, Max, "", Detail,
    "The least share of time that any memory-controller counter was counting.", .maximum = 100)

METRIC("cpu.utilization", "all cores", Percent, Rate, 2, Core, Max, "machine-cpu", Line,
    "Busy share of all the machine's cores, or of the one named by the part.", .maximum = 100)
METRIC("cpu.steal", "stolen", Percent, Rate, 2, Core, Max, "steal", Line,
    "Share of all cores' time that the hypervisor gave to others while this machine wanted it.", .maximum = 100)
METRIC("cpu.frequency", "frequency", Megahertz, Level, 0, Core, Max, "frequency", Line,
    "Clock rate of the core named by the part; with no part, the mean of the online cores.")
METRIC("memory.used", "used", Bytes, Level, 0, Machine, Sum, "machine-memory", Line,
    "The machine's memory that is not available; cache that can be dropped does not count.",
    .limit = MetricId("memory.total"))
METRIC("memory.total", "size", Bytes, Level, 0, Machine, Max, "machine-memory", Limit,
    "The machine's memory, less what firmware and the kernel's image take.")
METRIC("memory.available", "available", Bytes, Level, 0, Machine, Sum, "machine-memory", Detail,
    "The kernel's estimate of what can still be allocated without swapping, with what ZFS's cache can give back.",
    .limit = MetricId("memory.total"))
METRIC("swap.used", "used", Bytes, Level, 0, Machine, Sum, "swap", Line,
    "Swap space in use.", .limit = MetricId("swap.total"))
METRIC("swap.total", "size", Bytes, Level, 0, Machine, Max, "swap", Limit,
    "Size of all swap space.")
METRIC("swap.in", "in", BytesPerSecond, Rate, 0, Machine, Sum, "swap-traffic", Line,
    "Memory read back from swap.")
METRIC("swap.out", "out", BytesPerSecond, Rate, 0, Machine, Sum, "swap-traffic", Line,
    "Memory written to swap.")
METRIC("pressure.cpu", "CPU", Percent, Rate, 2, Machine, Max, "pressure", Line,
    "Share of time in which some task waited for a CPU.", .maximum = 100)
METRIC("pressure.memory", "memory", Percent, Rate, 2, Machine, Max, "pressure", Line,
    "Share of time in which some task waited for memory to be reclaimed or paged in.", .maximum = 100)
METRIC("pressure.memory.full", "memory, all tasks", Percent, Rate, 2, Machine, Max, "pressure", Detail,
    "Share of time in which all tasks that had work waited for memory.", .maximum = 100)
METRIC("pressure.io", "I/O", Percent, Rate, 2, Machine, Max, "pressure", Line,
    "Share of time in which some task waited for a disk.", .maximum = 100)
METRIC("pressure.io.full", "I/O, all tasks", Percent, Rate, 2, Machine, Max, "pressure", Detail,
    "Share of time in which all tasks that had work waited for a disk.", .maximum = 100)
METRIC("network.rx", "received", BytesPerSecond, Rate, 0, Machine, Sum, "network", Line,
    "Received by the interface named by the part; with no part, from outside the machine.")
METRIC("network.tx", "sent", BytesPerSecond, Rate, 0, Machine, Sum, "network", Line,
    "Sent by the interface named by the part; with no part, out of the machine.")
METRIC("infiniband.rx", "received", BytesPerSecond, Rate, 0, Machine, Sum, "infiniband", Line,
    "Received by the InfiniBand or RoCE port named by the part; with no part, by all.")
METRIC("infiniband.tx", "sent", BytesPerSecond, Rate, 0, Machine, Sum, "infiniband", Line,
    "Sent by the InfiniBand or RoCE port named by the part; with no part, by all.")

METRIC("tree.cpu", "with children", Percent, Rate, 2, Tree, Sum, "cpu", Line,
    "CPU of a watched process and all its descendants, those that lived between two ticks included, of one core.",
    .limit = MetricId("tree.cpu.limit"))
METRIC("process.cpu", "CPU", Percent, Rate, 2, Process, Sum, "cpu", Line,
    "CPU of all the process's threads, exited ones included, of one core.")
METRIC("process.memory.rss", "resident", Bytes, Level, 0, Process, Sum, "memory", Line,
    "Memory resident in RAM, shared, file-backed and hugetlb pages included.", .limit = MetricId("memory.total"))
METRIC("process.memory.peak", "peak", Bytes, Level, 0, Process, Max, "memory", Detail,
    "The most memory that was resident at once since the process last ran exec.")
METRIC("process.memory.swap", "swap", Bytes, Level, 0, Process, Sum, "memory", Detail,
    "Anonymous memory that is swapped out.")
METRIC("process.memory.private", "private", Bytes, Level, 0, Process, Sum, "memory", Detail,
    "Resident anonymous memory plus swap. On Windows, private bytes: committed memory that cannot be shared.")
METRIC("tree.memory.anonymous", "anonymous, with children", Bytes, Level, 0, Tree, Sum, "memory-kinds", Line,
    "Anonymous memory summed over a tree. A page still shared since a fork counts once for each process.")
METRIC("tree.memory.file", "file-backed, with children", Bytes, Level, 0, Tree, Sum, "memory-kinds", Line,
    "File-backed memory summed over a tree. A page counts once for each process that has it resident.")
METRIC("tree.memory.shared", "shared, with children", Bytes, Level, 0, Tree, Sum, "memory-kinds", Line,
    "Shared memory summed over a tree. A page counts once for each process that has it resident.")
METRIC("tree.memory.hugetlb", "hugetlb, with children", Bytes, Level, 0, Tree, Sum, "memory-kinds", Line,
    "Hugetlb memory summed over a tree. A page counts once for each process that has it mapped.")
METRIC("process.memory.anonymous", "anonymous", Bytes, Level, 0, Process, Sum, "memory-kinds", Line,
    "Resident memory that no file backs: heap, stacks, and pages copied on write.")
METRIC("process.memory.file", "file-backed", Bytes, Level, 0, Process, Sum, "memory-kinds", Line,
    "Resident pages of mapped files, which the kernel can drop and read again.")
METRIC("process.memory.shared", "shared", Bytes, Level, 0, Process, Sum, "memory-kinds", Line,
    "Resident shared memory: tmpfs files such as those in /dev/shm, System V segments, shared anonymous mappings.")
METRIC("process.memory.hugetlb", "hugetlb", Bytes, Level, 0, Process, Sum, "memory-kinds", Line,
    "Pages of the kernel's hugetlb pool that the process has mapped. Transparent huge pages are not among them.")
METRIC("tree.memory.tmpfs", "files in RAM", Bytes, Level, 0, Tree, Sum, "tmpfs", Line,
    "Files in /dev/shm or a tmpfs /tmp that a watched process or its descendants were seen to write, until deleted.")
METRIC("tree.memory.tmpfs.unattributed", "files in RAM, writer unknown", Bytes, Level, 0, Tree, Sum, "tmpfs", Line,
    "Added to /dev/shm or a tmpfs /tmp since the job started, in files of its user whose writer was not seen.")
METRIC("tree.memory.pss", "with children", Bytes, Level, 0, Tree, Sum, "pss", Line,
    "PSS and files in RAM of a watched process and its descendants. A page that only they share counts once.")
METRIC("tree.memory.pss.anonymous", "anonymous, with children", Bytes, Level, 0, Tree, Sum, "pss", Line,
    "The anonymous part of a tree's PSS. It grows as forked workers write to pages that they shared.")
METRIC("process.memory.pss", "PSS", Bytes, Level, 0, Process, Sum, "pss", Line,
    "Proportional set size: resident memory, with each page divided among the processes that map it.")
METRIC("process.memory.pss.anonymous", "anonymous", Bytes, Level, 0, Process, Sum, "pss", Line,
    "The part of the process's PSS that is neither file-backed nor shared memory.")
METRIC("tree.disk.read", "read, with children", BytesPerSecond, Rate, 0, Tree, Sum, "disk", Line,
    "Reads from storage by a watched process and all its descendants, those that lived between two ticks included.")
METRIC("tree.disk.write", "write, with children", BytesPerSecond, Rate, 0, Tree, Sum, "disk", Line,
    "Writes for storage by a watched process and all its descendants, those that lived between two ticks included.")
METRIC("process.disk.read", "read", BytesPerSecond, Rate, 0, Process, Sum, "disk", Line,
    "Reads that the page cache could not serve, by the process and by unseen children it waited for.")
METRIC("process.disk.write", "write", BytesPerSecond, Rate, 0, Process, Sum, "disk", Line,
    "Writes for storage, as they enter the page cache, by the process and by unseen children it waited for.")
METRIC("process.disk.wait", "file wait", Percent, Rate, 2, Process, Sum, "", Detail,
    "Time that the process's threads waited for the part named, a file's page or its server, summed over them.")
METRIC("process.threads", "threads", One, Level, 0, Process, Sum, "", Detail,
    "Threads that the process has.")
METRIC("process.threads.unreadable", "unreadable threads", One, Level, 0, Process, Sum, "", Detail,
    "Threads of the process whose counters could not be read.")

METRIC("process.cpu.affinity", "allowed CPUs", One, Level, 0, Process, Max, "", Detail,
    "Online CPUs that any thread of the process may run on; the part lists them.")
METRIC("tree.cpu.limit", "usable", Percent, Level, 2, Tree, Max, "", Detail,
    "The most CPU that a watched process and its descendants may use, by affinity and quota, of one core.")
METRIC("watched.cpu.limit", "usable", Percent, Level, 2, Watched, Max, "", Detail,
    "The most CPU that all watched processes together may use, by affinity and quota, of one core.")
METRIC("tree.memory.limit", "limit", Bytes, Level, 0, Tree, Max, "", Detail,
    "The tightest cgroup memory limit on a watched process and its descendants.")
METRIC("cgroup.cpu.quota", "quota", Percent, Level, 2, Cgroup, Max, "cpu", Limit,
    "CPU quota of the cgroup named by the part, of one core.")
METRIC("cgroup.cpu.throttled", "throttled", Percent, Rate, 2, Cgroup, Max, "cpu", Band,
    "Share of its active periods in which the cgroup named by the part used up its quota.", .maximum = 100)
METRIC("cgroup.memory.limit", "limit", Bytes, Level, 0, Cgroup, Max, "memory", Limit,
    "Memory limit of the cgroup named by the part.")
METRIC("cgroup.memory.used", "cgroup", Bytes, Level, 0, Cgroup, Max, "memory", Detail,
    "Memory charged to the cgroup named by the part, page cache included.", .limit = MetricId("cgroup.memory.limit"))

METRIC("thread.cpu", "CPU", Percent, Rate, 2, Thread, Max, "threads", Line,
    "Share of time the thread was on a CPU.", .maximum = 100, .total = MetricId("thread.cpu.time"))
METRIC("thread.wait", "wait", Percent, Rate, 2, Thread, Max, "threads", Detail,
    "Share of time the thread was runnable but waiting for a CPU.", .maximum = 100)
METRIC("thread.cpu.time", "CPU time", Seconds, Total, 3, Thread, Sum, "", Detail,
    "CPU time since the thread started.")
METRIC("thread.cpu.user", "user", Percent, Rate, 2, Thread, Max, "threads", Detail,
    "Share of time the thread ran its own code.", .maximum = 100)
METRIC("thread.cpu.system", "system", Percent, Rate, 2, Thread, Max, "threads", Detail,
    "Share of time the thread ran in the kernel.", .maximum = 100)
METRIC("thread.cycles", "cycles", PerSecond, Rate, 0, Thread, Sum, "", Detail,
    "Windows' cycle time: cycles of the CPU's time-stamp counter while the thread ran.")
METRIC("thread.state", "state", Percent, Rate, 2, Thread, Max, "threads", Detail,
    "Share of time, from samples, that the thread was in the state named: running, sleeping, disk or stopped.",
    .maximum = 100)
METRIC("thread.cpu.last", "last CPU", One, Level, 0, Thread, None, "", Detail,
    "Number of the logical CPU that the thread last ran on.")
METRIC("thread.switches.voluntary", "blocked", PerSecond, Rate, 2, Thread, Sum, "", Detail,
    "Times the thread gave up its CPU to wait for something.")
METRIC("thread.switches.involuntary", "preempted", PerSecond, Rate, 2, Thread, Sum, "", Detail,
    "Times the thread lost its CPU while it could have run on.")
METRIC("thread.migrations", "migrations", PerSecond, Rate, 2, Thread, Sum, "", Detail,
    "Times the thread was moved to another CPU.")
METRIC("thread.timeslices", "timeslices", PerSecond, Rate, 2, Thread, Sum, "", Detail,
    "Times the thread was given a CPU.")
METRIC("thread.faults.minor", "minor faults", PerSecond, Rate, 2, Thread, Sum, "", Detail,
    "Page faults that needed no disk.")
METRIC("thread.faults.major", "major faults", PerSecond, Rate, 2, Thread, Sum, "", Detail,
    "Page faults that had to wait for a disk.")

METRIC("process.ipc", "IPC", One, Rate, 3, Process, Max, "ipc", Line,
    "Instructions that the process completed for each cycle.")
METRIC("process.cycles", "cycles", PerSecond, Rate, 0, Process, Sum, "cycles", Line,
    "CPU cycles of all the process's threads.")
METRIC("process.instructions", "instructions", PerSecond, Rate, 0, Process, Sum, "cycles", Line,
    "Instructions that all the process's threads completed.")
METRIC("process.cycles.stalled", "stalled", PerSecond, Rate, 0, Process, Sum, "cycles", Line,
    "Cycles in which the part named, frontend or backend, of the CPU made no progress.")
METRIC("process.cache.references", "references", PerSecond, Rate, 0, Process, Sum, "cache", Line,
    "Cache accesses, on most CPUs those of the last level.")
METRIC("process.cache.misses", "misses", PerSecond, Rate, 0, Process, Sum, "cache", Line,
    "Cache accesses that missed, on most CPUs those of the last level.")
METRIC("process.branches", "branches", PerSecond, Rate, 0, Process, Sum, "branches", Line,
    "Branch instructions completed.")
METRIC("process.branches.misses", "mispredicted", PerSecond, Rate, 0, Process, Sum, "branches", Line,
    "Branch instructions that were mispredicted.")

METRIC("probe.operations", "operations", PerSecond, Rate, 2, Probe, Sum, "operations", Line,
    "Operations that the program counted with its probe.", .total = MetricId("probe.operations.total"))
METRIC("probe.syncs", "syncs", PerSecond, Rate, 2, Probe, Sum, "syncs", Line,
    "GPU syncs that the program counted with its probe.", .total = MetricId("probe.syncs.total"))
METRIC("probe.operations.total", "operations in all", One, Total, 0, Probe, Max, "", Detail,
    "The exact count of operations since the probe was made.")
METRIC("probe.syncs.total", "syncs in all", One, Total, 0, Probe, Max, "", Detail,
    "The exact count of GPU syncs since the probe was made.")
METRIC("probe.pending", "pending", One, Level, 0, Probe, Max, "pending", Line,
    "Operations that the program says are pending.")
METRIC("probe.heap.reserved", "reserved", Bytes, Level, 0, Probe, Sum, "heap", Line,
    "Heap that the allocator holds, as the program last asked it.")
METRIC("probe.heap.used", "in use", Bytes, Level, 0, Probe, Sum, "heap", Line,
    "Heap in use, as the program last asked its allocator.")
METRIC("probe.value", "value", One, Level, 6, Probe, Max, "values", Line,
    "The program's own value, named by the part, while it is below a million.", .userDefined = true)
METRIC("probe.value.large", "value", One, Level, 0, Probe, Max, "large-values", Line,
    "A named value that has passed a million, such as a count of bytes, in whole numbers.", .userDefined = true)
METRIC("probe.created", "created", Seconds, Level, 6, Probe, None, "", Detail,
    "When the probe was made, from the start of the recording. Given once.")
METRIC("probe.checkpoint.time", "checkpoint time", Seconds, Level, 6, Checkpoint, None, "", Detail,
    "When a checkpoint was made. The part is its place among the process's markers in this frame.")
METRIC("probe.checkpoint.operations", "operations at checkpoint", One, Level, 0, Checkpoint, None, "", Detail,
    "The count of operations at that checkpoint.")
METRIC("probe.checkpoint.syncs", "syncs at checkpoint", One, Level, 0, Checkpoint, None, "", Detail,
    "The count of GPU syncs at that checkpoint.")
METRIC("probe.checkpoints.dropped", "dropped checkpoints", One, Total, 0, Probe, Max, "", Detail,
    "Checkpoints that were overwritten before Loadline read them, or were damaged.")

METRIC("monitor.cpu", "Loadline", Percent, Rate, 2, Machine, Max, "", Detail,
    "Loadline's own CPU, of one core.")
METRIC("monitor.ticks.missed", "missed ticks", One, Total, 0, Machine, Max, "", Detail,
    "Ticks skipped since the start because Loadline could not keep up.")
#undef METRIC
#endif
