#!/bin/bash
# What the trials inside a clean root share.

step() {
    printf '\n=== %s (at %d s)\n' "$*" "$SECONDS"
}

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

apt_get() {
    apt-get --yes --no-install-recommends "$@" >>/trial/results/apt.log 2>&1 ||
        fail "apt-get $*: $(tail /trial/results/apt.log)"
}

as_user() {
    runuser --user user -- env PATH=/usr/local/bin:/usr/bin "$@"
}

# Exports DISPLAY. The server ends with the trial.
start_display() {
    apt_get install xvfb xdotool x11-apps
    mkfifo /trial/display
    Xvfb -displayfd 3 -screen 0 1440x900x24 -nolisten tcp -noreset 3>/trial/display 2>/trial/results/xvfb.log &
    read -r number </trial/display
    export DISPLAY=:$number
}

# Takes the background job that opens a window, a pattern for its title, and a name for the screenshot. Quits by Ctrl+Q.
see_window() {
    local window
    until window=$(xdotool search --onlyvisible --limit 1 --name "$2"); do
        kill -0 "$1" 2>/dev/null || fail "it ended with no window named $2"
        sleep 1
    done
    sleep 5 # Something to draw.
    xwd -silent -root -out "/trial/results/$3.xwd"
    xdotool windowfocus --sync "$window" key ctrl+q
    timeout 60 tail --pid="$1" -f /dev/null || fail "the window did not quit"
    wait "$1" || fail "the window's exit status is $?"
}
