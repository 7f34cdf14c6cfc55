#!/bin/sh
# The host's half of a sync. Beside the tree is the folder TREE.sync:
#   listing.1    one record for each file that ckit put there, as it left it: "MODE SIZE MTIME ./PATH", NUL-ended, sorted
#   token        names the client's manifest that the tree equals; absent while the tree is being changed
#   stage.*      files on their way in
#   replaced/    edits made on the host that a forced sync replaced
# A file that is not as the listing says is somebody else's work. Lists of paths are NUL-ended too.
export LC_ALL=C

records_of() {
    xargs -0r stat --printf='%f %s %.9Y %n\0' -- 2>/dev/null | sort -zu
}

paths_of() {
    cut -z -d' ' -f4- "${1:--}"
}

without_folders() {
    grep -zav '^4'
}

enter() {
    state=$1.sync listing=$1.sync/listing.1
    [ -d "$1" ] && [ -e "$listing" ] || { mkdir -p -- "$1" "$state" && : >>"$listing"; } || exit
    cd -- "$1" || exit
}

# probe TREE KNOWN_TOKEN: the token, the files that changed here, an empty entry, and then every file, unless the
# client knows them by the token.
probe() {
    enter "$1"
    { read -r token <"$state/token"; } 2>/dev/null || token=none
    printf '%s\0' "$token"
    paths_of "$listing" | records_of | comm -z -13 - "$listing" | paths_of || exit
    printf '\0'
    [ "$token" = "$2" ] || paths_of "$listing"
}

find_edited() {
    { (cd -- "$stage" && find . -mindepth 1 -print0) && cat "$state/gone"; } | records_of | without_folders |
        comm -z -23 - "$listing" | paths_of
}

apply() {
    records_of <"$state/gone" | without_folders | paths_of | xargs -0r rm -f -- || return
    xargs -0r dirname -z -- <"$state/gone" | sort -zru | xargs -0r rmdir -p -- 2>/dev/null
    rsync --recursive --links --perms --ignore-times -- "$stage/" ./ >&2
}

# The first record of a path wins: the fresh one, then a mark that drops a path that is gone, then the old one.
update_listing() {
    {
        records_of <"$state/offered" | without_folders
        xargs -0r printf 'gone - - %s\0' <"$state/gone"
        cat "$listing"
    } | sort -zsu -t' ' -k4 | grep -zav '^gone' | sort -z >"$listing.new" && mv -- "$listing.new" "$listing"
}

# commit TREE STAGE TOKEN refuse|replace, reading "+PATH" for each file offered and "-PATH" for each that is gone.
# Prints how many files changed, then those that were edited here. Status 45 is a refusal, with the tree untouched.
commit() {
    enter "$1"
    stage=$state/$2
    exec 9<>"$state/lock" && flock -s 9 && mkdir -p -- "$stage" && cat >"$state/request" || exit
    grep -za '^+' "$state/request" | cut -z -c2- >"$state/offered"
    grep -za '^-' "$state/request" | cut -z -c2- >"$state/gone"
    find_edited >"$state/edited" || exit
    printf '%s\0' "$(find "$stage" ! -type d -printf x | wc -c)"
    cat "$state/edited"
    status=45
    if [ ! -s "$state/edited" ] || [ "$4" = replace ]; then
        if [ -s "$state/edited" ]; then
            mkdir -p -- "$state/replaced" &&
                rsync -a --from0 --files-from="$state/edited" ./ "$state/replaced/$2/" >&2 || exit
        fi
        rm -f -- "$state/token"
        apply
        status=$?
        update_listing && [ "$status" -eq 0 ] && echo "$3" >"$state/token" || status=1
    fi
    rm -rf -- "$state"/stage.*
    return "$status"
}
