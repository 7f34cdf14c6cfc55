#!/bin/sh
# hold FILE wait|try: holds a lock for as long as the client's heartbeats arrive on standard input.
#
# The lock is taken exclusively and then made shared. Another client, who asks for it exclusively, is kept out as
# before, while the holder's own jobs can join in: so the lock lasts for as long as they run, with or without a client.
hold() {
    mkdir -p -- "${1%/*}/" || return
    [ -e "$1" ] || (umask 022 && : >>"$1") || [ -e "$1" ] || return
    # NFS locks only a file that is open for writing, and another user's file can only be read.
    # shellcheck disable=SC3067
    if [ -O "$1" ]; then exec 9<>"$1"; else exec 9<"$1"; fi
    flock -n -E 75 9
    case $? in
    0) ;;
    75) echo ckit:busy && [ "$2" = wait ] && flock 9 || return ;;
    *) return 1 ;;
    esac
    flock -s 9 && echo ckit:held || return
    while [ -n "$(timeout 60 head -c 1)" ]; do :; done
}
