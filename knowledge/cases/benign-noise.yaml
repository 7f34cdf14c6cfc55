version: 1
cases:
  - name: compiler-flag-probe
    category: benign-noise
    strength: harmless
    symptom: a compiler flag was tried and dropped
    evidence:
      - 'is not supported by hipcc|Current hipcc not support'
      - 'failed to execute:.* /dev/null'
      - 'Unknown command line argument|error: unknown argument|LLVM option parsing\): Did you mean'
    cause: aiter tries each optional flag on an empty file, and builds without those that the compiler refuses.
    fix: Nothing needs doing.
    sources:
      - https://github.com/ROCm/aiter/issues/2524
      - https://github.com/ROCm/aiter/issues/4822
    example: |
      clang++: error: unknown argument: '-fno-offload-uniform-block'
      [aiter] Current hipcc not support: -fno-offload-uniform-block, skip it.

  - name: cmake-probe
    category: benign-noise
    strength: harmless
    symptom: CMake tried a feature and went on without it
    evidence: '-- (Performing Test \w+ - Failed|Looking for .* - not found)|/CMake(Tmp|Scratch)/.*error'
    cause: A failed test only turns a flag or an optional part off.
    fix: Nothing needs doing.
    sources: https://github.com/ROCm/composable_kernel/blob/8e22e1ae3/CMakeLists.txt
    example: "-- Performing Test HAS_NO_OFFLOAD_UNIFORM_BLOCK - Failed"

  - name: cmake-optional-package
    category: benign-noise
    strength: harmless
    symptom: CMake looked for a package and went on without it
    evidence: '-- Could NOT find \w+'
    unless: 'fatal error: .*(file not found|No such file)|cannot find -l|unable to find library'
    cause: A package that is not found only turns an optional part off.
    fix: Nothing needs doing.
    sources: https://github.com/ROCm/composable_kernel/blob/8e22e1ae3/CMakeLists.txt
    example: "-- Could NOT find Doxygen (missing: DOXYGEN_EXECUTABLE)"

  - name: aiter-notices
    category: benign-noise
    strength: harmless
    symptom: a library or the driver printed a notice
    evidence:
      - 'type hints mismatch, override to|NUMA balancing is enabled|not found tuned config|\[fused_moe\] using \w+'
      - '(?i:\[aiter\b).*\bck kernel not found: moe_ck2stages|will use default config'
      - 'amdgpu\.ids: No such file|ROCTracer produced duplicate flow'
      - 'Failed to import from (amdsmi|vllm\._rocm_C) with ModuleNotFound'
      - 'ai_candidate_selection\.cpp.*(Could not open metadata file|Failed to construct CandidateSelectionModel)'
      - 'Failed to (resolve|find) include |Total number of unsupported CUDA function calls'  # PyTorch's hipify
      - 'is not supported\. ignoring the '  # CK's attention example
    unless: &traceback 'Traceback \(most recent|most recent call first'
    cause: These report a default or a setting. An untuned shape runs correctly, if not at its best speed.
    fix: Nothing needs doing.
    sources:
      - https://github.com/ROCm/aiter/issues/454
      - https://github.com/ROCm/aiter/issues/354
      - https://github.com/vllm-project/vllm/pull/28428
      - https://github.com/ROCm/rocm-libraries/pull/5133
      - https://github.com/sgl-project/sglang/issues/10658
    example: "[aiter] type hints mismatch, override to --> topk_softmax(arg0: torch.Tensor) -> None"

  - name: module-built-on-first-use
    category: benign-noise
    strength: harmless
    symptom: aiter did not find a module, and built it
    evidence: 'No module named \Waiter\.jit\.(?P<module>\w+)'
    with: 'finish build (?:\[|\S*/)(?P<module>\w+)'
    cause: A failed import is how aiter learns that it has to compile a module.
    fix: Nothing needs doing.
    sources: https://github.com/ROCm/aiter/issues/257
    example: |
      ModuleNotFoundError: No module named 'aiter.jit.module_norm'
      [aiter] finish build [module_norm], cost 30.1s

  - name: profiler-skips-instances
    category: benign-noise
    strength: harmless
    symptom: some instances do not support the problem, and others ran
    evidence: 'does not support this (\w+ )?problem'
    cause: ckProfiler and the tests try every instance, and each takes only some sizes.
    fix: Nothing needs doing.
    sources: https://github.com/ROCm/composable_kernel/tree/8e22e1ae3/profiler/include/profiler
    example: |
      DeviceGemmXdl<256, 256, 128, 4> does not support this problem
      Perf: 0.25 ms, 80.1 TFlops, 400 GB/s, DeviceGemmXdl<256, 128, 128, 4>

  - name: compiler-warnings
    category: benign-noise
    strength: harmless
    symptom: the compiler warned, and went on
    evidence: '\S: warning: |warning: (loop not unrolled|.*failed to meet occupancy target)|\d warnings? generated'
    unless: *traceback
    cause: Each warning is repeated for every GPU target.
    ck_cause: CK's templates set off many warnings, and each is repeated for every GPU target.
    fix: Nothing needs doing.
    sources: https://github.com/alpaka-group/mallocMC/issues/305
    example: "12 warnings generated when compiling for gfx942."

  - name: only-warnings
    category: benign-noise
    strength: harmless
    symptom: a library warned, and went on
    evidence:
      - 'MIOpen\(\w+\): Warning|rocblaslt warning|Tensile::WARNING|CMake (Deprecation )?Warning|\[aiter\] WARNING'
      - '\b(User|Future|Deprecation)Warning: |^\[W\d* [^\]]*\] Warning'
      - '(?i)\b(falling|falls?) back to\b|\bfallback to\b'
      - '(?i)partially supported|will be (ignored|disabled)|is deprecated|is (still )?experimental|sub-?optimal|performance may|using (the )?default'
    unless: *traceback
    cause: A missing tuning database or an optional part costs speed at most.
    fix: Nothing needs doing for these lines. If the program failed, the reason is not in them.
    sources:
      - https://github.com/ROCm/MIOpen/issues/1254
      - https://github.com/JuliaGPU/AMDGPU.jl/pull/1028
    example: "MIOpen(HIP): Warning [SQLiteBase] Unable to read system database file:gfx900_64.kdb Performance may degrade"
