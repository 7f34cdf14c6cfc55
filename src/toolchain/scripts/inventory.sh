#!/bin/sh
# Prints what a host has for compiling HIP, as KEY=VALUE lines. It runs after find_rocm, with the fetched toolchain's
# folder in $fetched.
# shellcheck disable=SC2154

is_llvm() {
    [ -x "$1/clang++" ] && [ -x "$1/ld.lld" ] && [ -x "$1/llvm-as" ] && [ -x "$1/clang-offload-bundler" ]
}

# The distribution's packages: its newest clang from 20 up, or else the one from 17 up that its hipcc uses.
take_packages() {
    own=$(/usr/bin/hipconfig --hipclangpath 2>/dev/null)
    case $own in /usr/lib/llvm-1[7-9]/bin) ;; *) own=/nonexistent ;; esac
    for folder in "$own" /usr/lib/llvm-[2-9][0-9]/bin; do
        ! is_llvm "$folder" || llvm=$folder
    done
    for folder in /usr/lib/llvm-*/lib/clang/*/amdgcn/bitcode /usr/lib/*/amdgcn/bitcode; do
        [ ! -f "$folder/ocml.bc" ] || device_libraries=$folder
    done
    [ ! -f /usr/include/hip/hip_runtime.h ] || hip=/usr reason="the distribution's packages"
    [ -n "$llvm" ] && [ -n "$device_libraries" ] && [ -n "$hip" ]
}

take_fetched() {
    [ -f "$fetched/ready" ] || return 1
    hip=$fetched/env reason='fetched by ckit setup --toolchain'
    llvm=$hip/bin device_libraries=$hip/lib/amdgcn/bitcode
}

hip='' reason='' llvm='' device_libraries=''
if [ -n "$rocm_compiler" ]; then
    hip=$rocm reason=$rocm_reason
else
    take_packages || take_fetched
fi
printf '%s\n' "hip=$hip" "reason=$reason" "compiler=$rocm_compiler" "llvm=$llvm" "device_libraries=$device_libraries"
echo "version=$(awk '$2 ~ /^HIP_VERSION_(MAJOR|MINOR|PATCH)$/ { printf "%s%s", dot, $3; dot = "." }' \
    "$hip/include/hip/hip_version.h" 2>/dev/null)"
[ ! -f /usr/src/googletest/CMakeLists.txt ] || echo googletest=/usr/src/googletest
for name in ccache rocminfo amd-smi rocm-smi rocprofv3 apt-get dnf; do
    echo "$name=$(command -v "$name")"
done
