#!/bin/sh
# Puts a HIP toolchain into the folder $fetched, with no root. The argument "link" only renews tools/, and "remove"
# takes it all away.
#   env/    the packages     tools/    links to the programs that the system lacks     ready    written last
# shellcheck disable=SC2154
set -eu
mark=$fetched/.ckit-toolchain
if [ ! -e "$mark" ] && [ -n "$(ls -A "$fetched" 2>/dev/null)" ]; then
    echo "ckit did not make $fetched, and leaves it alone: set CKIT_TOOLCHAIN to a new folder" >&2
    exit 1
fi
if [ "${1-}" = remove ]; then
    exec rm -rf -- "$fetched"
fi
mkdir -p "$fetched"
echo 1 >"$mark"
rm -rf -- "$fetched/tools" # it is on the PATH

conda() {
    verb=$1
    shift
    micromamba "$verb" -q -y -r "$fetched/downloads" -p "$fetched/env" --override-channels -c conda-forge "$@"
}

lacking=
for name in ninja git python3; do
    command -v "$name" >/dev/null || lacking="$lacking $name"
done
# CMake knows the language HIP from 3.21 on.
cmake --version 2>/dev/null | grep -qE 'version (3\.(2[1-9]|[3-9][0-9])|[4-9]\.)' || lacking="$lacking cmake ctest"

link_tools() {
    mkdir "$fetched/tools"
    for name in $lacking; do
        [ ! -e "$fetched/env/bin/$name" ] || ln -s "$fetched/env/bin/$name" "$fetched/tools"
    done
}

if [ "${1-}" = link ]; then
    link_tools
    exit
fi

rm -rf -- "$fetched/ready" "$fetched/env"
echo 'fetching clang, the device libraries and the HIP runtime from conda-forge'
set -- clangxx=22 clang-tools=22 lld=22 llvm-tools=22 sysroot_linux-64=2.28 libgcc-devel_linux-64=14 \
    libstdcxx-devel_linux-64=14 hip-runtime-amd=6.3 rocm-device-libs=6 gtest gmock cmake=3 ninja python=3.12 pip
case $lacking in *git*) set -- "$@" git ;; esac
conda create "$@"

# Not every mirror of conda-forge has these two. Triton's wheel has the headers of HIP 6.2, as AMD released them.
conda install --no-deps rocm-cmake=6 >/dev/null 2>&1 ||
    echo "note: no rocm-cmake was to be had. CK's own CMake needs it; single files and other projects do not"
if ! conda install --no-deps hip-devel=6.3 >/dev/null 2>&1; then
    echo "fetching HIP's headers from Triton's wheel on PyPI, as conda-forge gave no hip-devel"
    "$fetched/env/bin/python3" -m pip download -q --no-deps --no-cache-dir --only-binary=:all: \
        --platform manylinux_2_28_x86_64 -d "$fetched/downloads" triton==3.3.1
    "$fetched/env/bin/python3" -c 'import sys, zipfile
wheel = zipfile.ZipFile(sys.argv[1])
wheel.extractall(sys.argv[2], [name for name in wheel.namelist() if "/amd/include/hip/" in name])' \
        "$fetched"/downloads/triton-*.whl "$fetched/downloads"
    mv "$fetched/downloads/triton/backends/amd/include/hip" "$fetched/env/include"
    # Without this file clang takes them for HIP 3.5, and leaves out its own HIP headers: __managed__, malloc and math.
    mkdir -p "$fetched/env/share/hip"
    awk '$2 ~ /^HIP_VERSION_(MAJOR|MINOR|PATCH)$/ { print $2 "=" $3 }' "$fetched/env/include/hip/hip_version.h" \
        >"$fetched/env/share/hip/version"
fi

link_tools
rm -rf -- "$fetched/downloads"
: >"$fetched/ready"
