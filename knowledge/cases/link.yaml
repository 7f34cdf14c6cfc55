version: 1
cases:
  - name: binary-over-2-gib
    category: link-relocation
    strength: certain
    symptom: the binary is too large to link
    evidence:
      - 'R_(X86_64|AARCH64)_\w+ out of range|relocation truncated to fit|relocation overflow'
      - 'failed to convert GOTPCREL relocation|PC.(relative )?offset (is too large|overflow)'
      - '(ld|lld|link)\S*: error: (output file too large|image size .* exceeds maximum)|LNK1248'
    cause: >
      The kernels for all GPU targets are embedded in one file, which has outgrown the 2 GiB that a 32-bit relocation
      reaches. A Debug build gets there with one target.
    fix: Build for fewer GPU targets and DTYPES, in Release, with --offload-compress. Debug single examples only.
    sources:
      - https://github.com/ROCm/composable_kernel/issues/789
      - https://github.com/ROCm/composable_kernel/issues/1709
      - https://github.com/ROCm/legacy-rocm-build/issues/1765
    example: "(.init+0xb): relocation truncated to fit: R_X86_64_REX_GOTPCRELX against undefined symbol `__gmon_start__'"

  - name: instance-not-built
    category: link-undefined-instance
    strength: certain
    symptom: an instance is declared, but was never compiled
    evidence:
      - '(undefined (hidden )?(symbol|reference to)|unresolved external symbol).*(add_device_\w+|tensor_operation.{1,3}device.{1,2}instance)'
      - '(cannot find|unable to find library) -ldevice_\w+'
    cause: >
      CMake leaves out instance sources by GPU (xdl, wmma, dl) and by DTYPES, but the header that calls them was compiled
      with other macros, or the instance library is not on the link line.
    fix: >
      Build caller and CK with the same GPU_TARGETS, DTYPES and DL_KERNELS, guard the call with CK_USE_XDL or
      CK_ENABLE_<TYPE>, and link its device_*_operations library.
    sources: https://github.com/ROCm/composable_kernel/issues/1581
    example: "main.cpp:(.text+0x1): undefined reference to `ck::tensor_operation::device::instance::add_device_gemm_instances()'"

  - name: generated-kernel-missing
    category: link-undefined-instance
    symptom: a dispatcher calls a kernel whose source was not compiled in
    evidence:
      - '(undefined (hidden )?(symbol|reference to)|unresolved external symbol).*(\bck(_tile)?::|_ZNK?(2ck|7ck_tile|5aiter)|\baiter::)'
      - '(undefined (hidden )?(symbol|reference to)|unresolved external symbol):? \W?(float |void |_Z\d+)?(fmha_|mha_|layernorm2d|rmsnorm2d|ck_moe|a8w8_|a4w4_|gemm_a)'
      - 'undefined symbol: _Z\d\w*(N2ck|N7ck_tile)'
    cause: The list of generated sources is older than the dispatcher, or a filter or a prebuild list left the kernel out.
    fix: Configure again so that the generator runs. In aiter, set AITER_REBUILD=1 for one run.
    sources: https://github.com/ROCm/aiter/pull/567
    example: "ImportError: module_mha_fwd.so: undefined symbol: _Z9fmha_fwd_I16fmha_fwd_traits_ILi128EEEfRKN7ck_tile13stream_configE"
