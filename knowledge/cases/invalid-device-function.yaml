version: 1
cases:
  - name: no-code-for-this-gpu
    category: invalid-device-function
    symptom: a kernel has no code for the GPU that it was launched on
    evidence:
      - '(?i)invalid device function|hipErrorInvalidDeviceFunction'
      - '(?i)no kernel image is available|hipErrorNoBinaryForGpu'
      - '(?i)Unable to find code object for all current devices|No compatible code objects? found'
      - 'Undefined __global__ function|Fail to find compatible kernel|No device code available for'
      - '(?i)(Cannot|Could ?n.?t|could not) find (a )?(compatible )?(binary|code object)|binary (is )?not (found|available) for'
    cause: >
      The program was compiled for other GPUs. A build that detects its targets does this when it sees no GPU, as in
      `docker build`.
    fix: >
      Build again with the name that rocminfo prints in GPU_TARGETS (CK), GPU_ARCHS (aiter) or PYTORCH_ROCM_ARCH.
      HSA_OVERRIDE_GFX_VERSION is no cure between families.
    sources:
      - https://github.com/ROCm/composable_kernel/issues/1436
      - https://github.com/ROCm/TransformerEngine/issues/74
      - https://github.com/ROCm/rocFFT/issues/267
      - https://github.com/ROCm/hipCaffe/issues/3
    example: "  what():  HIP runtime error: invalid device function. hip_check_error.hpp: 18"

  - name: code-object-refused
    category: invalid-device-function
    strength: general
    symptom: the runtime refuses the program's code object
    evidence:
      - '(?i)device kernel image is invalid|hipErrorInvalidImage|hipErrorInvalidKernelFile|invalid kernel file'
      - 'HSA_STATUS_ERROR_(INVALID_ISA|INVALID_CODE_OBJECT|INCOMPATIBLE_ARGUMENTS)|hipErrorSharedObjectInitFailed'
      - '(?i)shared object initialization failed|Cannot find Symbol with name|named symbol not found'
      - 'Missing CO for these ISAs|Cannot find CO in the bundle|Cannot (retrieve|register) Static function'
      - 'Cannot create GlobalVar Obj for symbol|hip_module\.cpp.*Cannot find the function|invalid device symbol'
    cause: The code object is for another GPU, or for another xnack or sramecc setting of this one.
    fix: Build for the full name that rocminfo prints. AMD_LOG_LEVEL=1 makes the runtime say which code object it missed.
    sources: https://github.com/ROCm/legacy-rocm-build/issues/4208
    example: "RuntimeError: HIP error: device kernel image is invalid"
