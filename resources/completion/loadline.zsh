#compdef loadline loadline-cli

local -a specs subcommands
local separator=${words[(i)--]} curcontext=$curcontext state state_descr line
local -A opt_args

if ((separator < CURRENT)); then
    shift separator words
    ((CURRENT -= separator))
    _normal
    return
fi

_loadline_options() {
    case $1 in
    # Written by tools/write_help.py:
    'loadline')
        specs=(
            '*:file:_files'
            '-h[Print this help message and exit]'
            '--help[Print this help message and exit]'
            '--version[Print the version and exit]'
            '*--pid=[Watch this process]:N:_pids'
            '*--name=[Watch processes by their name, executable'\''s file name or script]:GLOB:_process_names -a'
            '*--cmdline=[Watch processes by their whole command line]:GLOB: '
            '*--cgroup=[Watch the processes in this control group and below it]:PATH: '
            '--gpu-processes[Watch every process that uses a GPU (the default)]'
            '--no-children[Leave out the descendants of watched processes]'
            '*--device=[Read only this GPU]:INDEX|UUID|PCI: '
            '*--without=[Switch off thread, host, limits, pss, nvidia, drm, gpu-process, dram, counters, probe]:SOURCE:(thread host limits pss nvidia drm gpu-process dram counters probe)'
            '--counters[Count the watched processes'\'' cycles, instructions, cache misses and branches]'
            '*--interval=[Time between readings, from 10ms to 1h (default 250ms)]:T: '
            '*--dram-peak=[The DRAM'\''s peak bandwidth, such as 57.6GB/s, in place of the estimate]:RATE: '
            '--no-command-lines[Leave out command lines, which can hold secrets]'
            '*--sysroot=[Read /proc, /sys and /dev below this folder]:DIR:_files -/'
            '--verbose[Log more, and copy the log to standard error]'
            '*--columns=[The query'\''s fields, for a GPU log with no header or your own]:FIELDS: '
            '*--prometheus=[Read what this Prometheus server scraped from loadline-cli serve]:URL: '
            '*--host=[Read only these hosts from Prometheus]:GLOB: '
            '*--since=[From this long ago (30m, 2d) or this time (2026-03-01T10\:15); default 1h before the end]:WHEN: '
            '*--until=[Up to this long ago or this time (default now)]:WHEN: '
            '*--step=[At most one reading of a series in this time (default 1s, more for long ranges)]:T: '
            '*--token-file=[Prometheus'\''s bearer token; else it is $LOADLINE_PROMETHEUS_TOKEN]:FILE:_files'
            '*--ca-file=[Trust these certificates for Prometheus, in place of the system'\''s]:FILE:_files'
            '*--ssh=[Watch this host through ssh, in place of this machine; may be repeated]:HOST:_ssh_hosts'
            '*--recorder=[Where loadline-cli is on those hosts]:PATH: '
        )
        ;;
    'loadline-cli')
        specs=(
            '-h[Print this help message and exit]'
            '--help[Print this help message and exit]'
            '--version[Print the version and exit]'
            '*--sysroot=[Read /proc, /sys and /dev below this folder]:DIR:_files -/'
            '--verbose[Log more, and copy the log to standard error]'
        )
        subcommands=(
            'record:Record to a CSV file, a capture or a trace'
            'export:Write a recording, or a part of it, in another format'
            'report:Print the findings, each series'\'' figures, and the phases'
            'compare:Print how two recordings differ, overall and by phase'
            'doctor:Say which sources work, and what to do about the rest'
            'serve:Publish the readings for Prometheus to scrape (Linux)'
            'agent:Record for a window on another machine, which runs this by ssh (Linux)'
        )
        ;;
    'loadline-cli record')
        specs=(
            '-h[Print this help message and exit]'
            '--help[Print this help message and exit]'
            '--version[Print the version and exit]'
            '*-o+[A .csv, .loadline or .json file, or - for standard output (required); %h, %p and %r in it are the host, the PID and the rank]:OUT:_files'
            '*--output=[A .csv, .loadline or .json file, or - for standard output (required); %h, %p and %r in it are the host, the PID and the rank]:OUT:_files'
            '*--format=[The format, whatever OUT ends in]:csv|capture|trace:(csv capture trace)'
            '--force[Replace OUT if it exists]'
            '*--duration=[Stop recording after this long\: 100ms, 2s, 5m, 1h]:T: '
            '*--pid=[Watch this process]:N:_pids'
            '*--name=[Watch processes by their name, executable'\''s file name or script]:GLOB:_process_names -a'
            '*--cmdline=[Watch processes by their whole command line]:GLOB: '
            '*--cgroup=[Watch the processes in this control group and below it]:PATH: '
            '--gpu-processes[Watch every process that uses a GPU (the default)]'
            '--no-children[Leave out the descendants of watched processes]'
            '*--device=[Read only this GPU]:INDEX|UUID|PCI: '
            '*--without=[Switch off thread, host, limits, pss, nvidia, drm, gpu-process, dram, counters, probe]:SOURCE:(thread host limits pss nvidia drm gpu-process dram counters probe)'
            '--counters[Count the watched processes'\'' cycles, instructions, cache misses and branches]'
            '*--interval=[Time between readings, from 10ms to 1h (default 250ms)]:T: '
            '*--dram-peak=[The DRAM'\''s peak bandwidth, such as 57.6GB/s, in place of the estimate]:RATE: '
            '--no-command-lines[Leave out command lines, which can hold secrets]'
            '--dram-sudo[Open the DRAM counters through sudo; nothing else runs as root]'
            '*--sysroot=[Read /proc, /sys and /dev below this folder]:DIR:_files -/'
            '--verbose[Log more, and copy the log to standard error]'
        )
        ;;
    'loadline-cli export')
        specs=(
            '*:file:_files'
            '-h[Print this help message and exit]'
            '--help[Print this help message and exit]'
            '--version[Print the version and exit]'
            '*--from=[Start this long after the start of the recording\: 100ms, 2s, 5m, 1h]:T: '
            '*--to=[End this long after the start of the recording]:T: '
            '*--columns=[The query'\''s fields, for a GPU log with no header or your own]:FIELDS: '
            '*-o+[A .csv, .loadline or .json file, or - for standard output (required); %h, %p and %r in it are the host, the PID and the rank]:OUT:_files'
            '*--output=[A .csv, .loadline or .json file, or - for standard output (required); %h, %p and %r in it are the host, the PID and the rank]:OUT:_files'
            '*--format=[The format, whatever OUT ends in]:csv|capture|trace:(csv capture trace)'
            '--force[Replace OUT if it exists]'
            '*--metric=[Keep only the metrics that match, as in '\''gpu.*'\''; may be repeated]:GLOB: '
            '--wide[CSV with a column for each series]'
            '--semicolons[CSV with semicolons and decimal commas]'
            '--no-command-lines[Leave out command lines, which can hold secrets]'
            '*--sysroot=[Read /proc, /sys and /dev below this folder]:DIR:_files -/'
            '--verbose[Log more, and copy the log to standard error]'
        )
        ;;
    'loadline-cli report')
        specs=(
            '*:file:_files'
            '-h[Print this help message and exit]'
            '--help[Print this help message and exit]'
            '--version[Print the version and exit]'
            '*--from=[Start this long after the start of the recording\: 100ms, 2s, 5m, 1h]:T: '
            '*--to=[End this long after the start of the recording]:T: '
            '*--columns=[The query'\''s fields, for a GPU log with no header or your own]:FIELDS: '
            '--json[Print JSON]'
            '*--sysroot=[Read /proc, /sys and /dev below this folder]:DIR:_files -/'
            '--verbose[Log more, and copy the log to standard error]'
        )
        ;;
    'loadline-cli compare')
        specs=(
            '*:file:_files'
            '-h[Print this help message and exit]'
            '--help[Print this help message and exit]'
            '--version[Print the version and exit]'
            '--json[Print JSON]'
            '*--sysroot=[Read /proc, /sys and /dev below this folder]:DIR:_files -/'
            '--verbose[Log more, and copy the log to standard error]'
        )
        ;;
    'loadline-cli doctor')
        specs=(
            '-h[Print this help message and exit]'
            '--help[Print this help message and exit]'
            '--version[Print the version and exit]'
            '--json[Print JSON]'
            '--measure-dram[Run a streaming copy for a second, and check the DRAM counters against it]'
            '*--snapshot=[Save the GPU and DRAM drivers'\'' raw answers, for a bug report (Linux)]:FILE:_files'
            '*--duration=[How much the snapshot covers; 10 s by default]:T: '
            '--force[Replace the snapshot'\''s FILE if it exists]'
            '--dram-sudo[Open the DRAM counters through sudo; nothing else runs as root]'
            '*--sysroot=[Read /proc, /sys and /dev below this folder]:DIR:_files -/'
            '--verbose[Log more, and copy the log to standard error]'
        )
        ;;
    'loadline-cli serve')
        specs=(
            '-h[Print this help message and exit]'
            '--help[Print this help message and exit]'
            '--version[Print the version and exit]'
            '*--pid=[Watch this process]:N:_pids'
            '*--name=[Watch processes by their name, executable'\''s file name or script]:GLOB:_process_names -a'
            '*--cmdline=[Watch processes by their whole command line]:GLOB: '
            '*--cgroup=[Watch the processes in this control group and below it]:PATH: '
            '--gpu-processes[Watch every process that uses a GPU (the default)]'
            '--no-children[Leave out the descendants of watched processes]'
            '*--device=[Read only this GPU]:INDEX|UUID|PCI: '
            '*--without=[Switch off thread, host, limits, pss, nvidia, drm, gpu-process, dram, counters, probe]:SOURCE:(thread host limits pss nvidia drm gpu-process dram counters probe)'
            '--counters[Count the watched processes'\'' cycles, instructions, cache misses and branches]'
            '*--interval=[Time between readings, from 10ms to 1h (default 250ms)]:T: '
            '*--dram-peak=[The DRAM'\''s peak bandwidth, such as 57.6GB/s, in place of the estimate]:RATE: '
            '--no-command-lines[Leave out command lines, which can hold secrets]'
            '*--listen=[Where to listen (default 127.0.0.1\:9742)]:ADDRESS\:PORT: '
            '*--threads=[Publish the N busiest threads, 1000 at most (default 0)]:N: '
            '--dram-sudo[Open the DRAM counters through sudo; nothing else runs as root]'
            '*--sysroot=[Read /proc, /sys and /dev below this folder]:DIR:_files -/'
            '--verbose[Log more, and copy the log to standard error]'
        )
        ;;
    'loadline-cli agent')
        specs=(
            '-h[Print this help message and exit]'
            '--help[Print this help message and exit]'
            '--version[Print the version and exit]'
            '*--sysroot=[Read /proc, /sys and /dev below this folder]:DIR:_files -/'
            '--verbose[Log more, and copy the log to standard error]'
        )
        ;;
    # End of what it writes.
    *) specs=() ;;
    esac
}

_loadline_options $service
if ((!$#subcommands)); then
    _arguments $specs
    return
fi

_arguments -C $specs '1: :->command' '*:: :->options' && return
case $state in
command) _describe command subcommands ;;
options) _loadline_options "$service $words[1]" && _arguments $specs ;;
esac
