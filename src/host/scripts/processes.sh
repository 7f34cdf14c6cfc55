#!/bin/sh
# Finds and ends all that a command started. A process belongs to it if it carries the command's mark in its
# environment (so a daemon does), is in its session (so one with a cleared environment does), or descends from such.

# tree_of MARK SESSION KNOWN_PIDS
tree_of() {
    marked=$(grep -lszxF "CKIT_JOB=$1" /proc/[0-9]*/environ | cut -d/ -f3 | tr '\n' ' ')
    cat /proc/[0-9]*/stat 2>/dev/null | awk -v session="$2" -v seeds="$marked $3" '
        BEGIN { for (n = split(seeds, seed); n > 0; n--) member[seed[n]] }
        { pid = $1; sub(/^.*\) /, "") }
        $1 != "Z" { parent[pid] = $2; if ($4 == session) member[pid] }
        END {
            for (pid in parent)
                for (up = pid; up in parent; up = parent[up])
                    if (up in member) { printf "%s ", pid; break }
        }'
}

# end_tree MARK [SESSION]: SIGTERM, and SIGKILL for what is left after three seconds.
# shellcheck disable=SC2086
end_tree() {
    pids=$(tree_of "$1" "${2:-none}" "")
    kill -TERM $pids 2>/dev/null
    since=$(date +%s%3N)
    while [ -n "$pids" ] && waited=$(($(date +%s%3N) - since)) && [ "$waited" -lt 15000 ]; do
        [ "$waited" -lt 3000 ] || kill -KILL $pids 2>/dev/null
        sleep 0.1
        pids=$(tree_of "$1" "${2:-none}" "$pids")
    done
}
