#!/bin/sh
# Runs ckit from the PATH, from the installation that this plugin is part of, or from ~/.local.
plugin=$(cd "$(dirname "$0")/.." && pwd -P)
for program in "$(command -v ckit)" "$plugin/../../../bin/ckit" "$plugin/../build/bin/ckit" "$HOME/.local/bin/ckit"; do
    if [ -x "$program" ]; then
        exec "$program" "$@"
    fi
done
echo "ckit is not installed: clone its repository, and run ./dev install there" >&2
exit 127
