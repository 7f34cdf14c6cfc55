#!/bin/sh
# The process that stays with a job, on whichever node it runs. It needs processes.sh.

# Output goes through a pipe, because a program that opens /dev/stderr would empty a plain file.
collect() {
    mkfifo "$job/$1.pipe"
    (exec >>"$job/$1" && flock 1; exec cat <"$job/$1.pipe") &
}

# Waits for the last output, but not for a daemon that keeps the pipe open.
drain() {
    flock -s -w 1 0 <"$job/$1"
    rm -f "$job/$1.pipe"
}

watch_time() {
    trap 'kill $!; exit' TERM
    sleep "$1" &
    wait $!
    trap '' TERM
    [ -s "$job/reason" ] || echo timed-out >"$job/reason"
    end_tree "${job##*/}" "$(cat "$job/pid")"
}

# supervise JOB SECONDS|none [WRAPPER...]
supervise() {
    job=$1 seconds=$2 watcher='' signalled=''
    shift 2
    collect out
    collect err
    if [ "$seconds" != none ]; then
        watch_time "$seconds" &
        watcher=$!
    fi
    # Slurm ends a job with SIGTERM, and without cgroups it misses the processes that have lost their parent.
    trap 'signalled=yes' TERM
    # The subshell keeps this shell's own "Segmentation fault" out of the job's output.
    (exec "$@" env "CKIT_JOB=${job##*/}" setsid sh "$job/command" <"$job/input" >"$job/out.pipe" 2>"$job/err.pipe")
    status=$?
    [ -z "$watcher" ] || { kill "$watcher"; wait "$watcher"; }
    # Slurm signals one process after another, so the command may have ended before this shell's turn.
    if [ -e "$job/slurm.log" ] && { [ "$status" -eq 143 ] || [ -s "$job/reason" ]; }; then signalled=yes; fi
    [ -z "$signalled" ] || end_tree "${job##*/}" "$(cat "$job/pid")"
    drain out
    drain err
    read -r outcome <"$job/reason" || outcome="finished $status"
    echo "$outcome" >"$job/outcome"
    return "$status"
}
