#!/bin/sh
# Gives the session the router skill and a few lines on this checkout. Prints nothing outside GPU-kernel projects.
scripts=$(dirname "$0")
"$scripts/ckit.sh" context --hook "$scripts/../skills/using-agent-tools/SKILL.md" 2>/dev/null
[ $? -eq 127 ] || exit 0

top=$(git rev-parse --show-toplevel 2>/dev/null || pwd)
if [ -d "$top/projects/composablekernel" ] || [ -d "$top/3rdparty/composable_kernel" ] ||
    grep -qsiw hip CMakeLists.txt "$top/CMakeLists.txt"; then
    cat <<'JSON'
{"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "The ckit plugin is installed, but the ckit program is not, so its skills and MCP servers cannot work yet. Tell the user how to get it: clone the repository that the plugin came from, run `./dev install` there (it installs into ~/.local), and start a new session."}}
JSON
fi
