version: 1
cases:
  - name: size-not-a-multiple
    category: unsupported-arguments
    strength: general
    symptom: "the kernel refuses the problem: {size} is not a multiple of {unit}"
    evidence:
      - 'Arg (?P<size>[MNK](?: \(\d+\))?) value is not a multiple of (?P<unit>[\w *]+\w(?: \(\d+ ?\))?)'
      - 'support (?P<size>[MNK]) that is not a multiple of (?P<unit>[\w *]+?) without padding'
      - '\b(?P<size>[MNK]) is not a multiple of (?P<unit>vector \w+ size for \w+ tensor)'
    unless:
      - 'Best Perf.* [\d.]*[1-9][\d.]* TFlops'
      - 'Incorrect results|max err: '
    cause: CK's logging names the condition that failed. A tile needs padding for such a size, and a vector access cannot be padded.
    fix: >
      Round {size} up to a multiple of {unit}, or take an instance with padding (MNKPadding; kPadM, kPadN, kPadK)
      and narrower vectors.
    sources:
      - https://github.com/ROCm/composable_kernel/blob/8e22e1ae3/include/ck/tensor_operation/gpu/grid/gridwise_gemm_xdl_cshuffle_v3.hpp
    example: |
      Arg K (100) value is not a multiple of ABlockTransferSrcScalarPerVector (8 )! gridwise.hpp:1034
      DeviceGemmXdlUniversal<Default, RCR> does not support this problem

  - name: pipeline-condition
    category: unsupported-arguments
    strength: general
    symptom: "the kernel refuses the problem: {condition}"
    evidence:
      - '(?P<condition>The number of k loops \(\d+\) value is not supported)'
      - '(?P<condition>KBatch: \d+ > 1 is not support\w* yet)'
      - '(?P<condition>Conditions not met for Kbatch ?> ?1)'
    unless:
      - 'Best Perf.* [\d.]*[1-9][\d.]* TFlops'
      - 'Incorrect results|max err: '
    cause: The pipeline prefetches more K tiles than the problem has, or cannot split K for this output type.
    fix: Use a smaller KBatch, a smaller K tile, or a pipeline with fewer stages.
    sources:
      - https://github.com/ROCm/composable_kernel/blob/8e22e1ae3/include/ck/tensor_operation/gpu/grid/gridwise_gemm_xdlops_v2r4r2.hpp
    example: "The number of k loops (1) value is not supported by GridwiseGemm Pipeline. K0Padded: 4"

  - name: gemm-refused
    category: unsupported-arguments
    strength: general
    symptom: IsSupportedArgument refused the problem
    evidence:
      - '(?i)with the specified compilation parameters does\s+not support'
      - '(?i)This GEMM is not supported|Wrong! Arguments not supported|wrong! unsupported (argument|layout)'
      - '(?i)(wrong!|error|what\(\)).*(does )?not support this (\w+ )?problem'
      - 'The runtime parameters (seems |are )?not supported'
      - '(?i)error.*IsSupportedArgument'
      - 'wrong! \w+ has invalid setting|(?i:what\(\).*(arguments? (is |are )?not supported|without supported instances))'
    cause: >
      Mostly M, N or K is not a multiple of the instance's tile or vector width. A split for tensor parallelism often
      makes it so.
    fix: >
      Run again with CK_LOGGING=1 (CK Tile: CK_TILE_LOGGING=1) and triage that log, which then names the condition.
      Pad the size with zeros, or take an instance with padding.
    sources:
      - https://github.com/ROCm/aiter/issues/915
      - https://github.com/sgl-project/sglang/pull/37564
    example: "  what():  Wrong! Arguments not supported! Skipping gemm!"

  - name: no-attention-instance
    category: unsupported-arguments
    symptom: the attention dispatcher has no instance for this call
    evidence:
      - '(?i)invalid argument for (fmha|mha|batch_prefill)\w*'
      - '\b(b|h|s|d):\d.*not supported yet'
    cause: >
      No generated instance fits the type, head size, mask and bias, or none was generated for this GPU. The
      arguments themselves may be fine.
    fix: Check what generate.py was given (--targets, --filter, --receipt, --optdim), and generate the missing instance.
    sources:
      - https://github.com/ROCm/aiter/tree/e4048607a5/csrc/py_itfs_ck
      - https://github.com/ROCm/composable_kernel/tree/8e22e1ae3/example/ck_tile/01_fmha
    example: "[fp16|batch|bhsd] b:1, h:2/2, s:64/64, d:512/512, mask:n, not supported yet"

  - name: head-too-large
    category: unsupported-arguments
    symptom: the head size is more than the kernels cover
    evidence: '(?i)only supports? head.?(dim|size)\w* (at most|up to|<=)|not support head.?(dim|size)|head.?(dim|size)\w* (should|must) be (a multiple|divisible)'
    cause: CK's attention has tiles for head sizes up to 256 that are multiples of 8; older ports stop at 128.
    fix: Use another attention back end for this layer, or pad the head size.
    sources:
      - https://github.com/Dao-AILab/flash-attention/issues/1645
      - https://github.com/ROCm/flash-attention/issues/51
    example: "RuntimeError: CK only supports head dimension at most 256"

  - name: no-kernel-for-type
    category: unsupported-arguments
    strength: weak
    symptom: no kernel exists for this data type or shape
    evidence:
      - '(?i)(error|what\(\)).*\b(unsupported|not support(ed|s)?|only supports?)\b.*\b(d?type|data.?type|shape|layout|block_m|quant\w*|head\w*|bf16|fp16|fp8|kernel config\w*)\b'
      - '(?i)(error|what\(\)).*\b(d?type|shape|layout|bias)\b.* not supported'
      - '(?i)(error|what\(\)).*(no (valid|suitable|matching|supported) (\w+ )?(kernel|instance)|heuristic dispatch|must be (divisible by|a multiple of))'
      - '\bUnsupported (activation|kernel config|block_m|scales|(input |output |data |quant |kv cache )?d?type|head.?(dim|size)|[MNK] value|layout|shape)'
      - '(?i)(error|what\(\)).*(\bkernel\b.{0,40}not found|(cannot|could not|can.t) (find|get) .{0,30}(kernel|instance)|No (solver|kernel) (found|available)|not a multiple of)'
      - '(?i)Data type is not supported by this operation|this data_type & layout is not implemented'
      - '(?i)\bno (device |suitable )?(\w+ )?instances? (is |was )?(found|available)|\bfound 0 instances'
      - '(?i)(\w+error|what\(\)):.*\b(unsupported|not support(ed|s)?|only supports?)\b.*(\b(gqa|dropout|bias|mask|activation|contiguous|dim|dimension|size|layouts?|scal(e|ing))\b|_(size|dim|ratio|heads|dtype)\b|float(16|32|8))'
      - '(?i)(error|what\(\)).*(not found in .*lookup table|is currently not supported in \w*gemm|Expected \w*stride\w* ==|must have contiguous last dim)'
      - 'cannot get heuristic.kernel|\[AITER\] .*([Uu]nsupported|not support|only support)'
      - '\w+Error: .*(head|dim|size|dtype|[MNK]\b)\w* ?[=:]? ?\d+\W* (is )?(not |un)supported'
      - 'No suitable algorithm was found|AssertionError: .*\w % \w+ [=!]= 0'
    unless: 'must be divisible by (tensor parallel|ep_size|tp_size)'
    cause: Instances are compiled for a fixed list of types, layouts and tiles, and this call is not on it.
    fix: Convert the tensors to a listed type, or add the instance. Check that DTYPES did not leave it out of the build.
    sources:
      - https://github.com/ROCm/aiter/tree/e4048607a5/csrc
      - https://github.com/ROCm/flash-attention/issues/54
      - https://github.com/ROCm/aiter/issues/1689
      - https://github.com/ROCm/aiter/issues/548
    example: "RuntimeError: Unsupported scales/output dtype!"

  - name: instance-skipped
    category: unsupported-arguments
    strength: weak
    symptom: an instance does not support the problem, and no other ran
    evidence: 'does not support this (\w+ )?problem|skipped due to unsupported argument'
    unless: 'Perf: +[\d.]*[1-9]|Best Perf.* [\d.]*[1-9][\d.]* TFlops|\[  PASSED  \] [1-9]'
    cause: A size is not a multiple of the tile or of the vector width, or the instance is for another GPU family.
    fix: Run again with CK_LOGGING=1 and triage that log, which then names the condition.
    sources: https://github.com/ROCm/composable_kernel/tree/8e22e1ae3/example/01_gemm
    example: "DeviceGemm_Xdl_CShuffle<Default, 256, 256, 128, 32> does not support this problem"

  - name: no-attention-back-end
    category: unsupported-arguments
    strength: weak
    symptom: no attention back end accepts these inputs
    evidence: 'No operator found for \Wmemory_efficient_attention|\Wck\w*\W is not supported because|No available kernel\. +Aborting|No (fused attention|dot product attention) (backend|kernel|support)'
    cause: Each back end refused the type, head size, mask or GPU, and the lines nearby give each one's reason. CK's take fp16 and bf16.
    fix: Change what the reason names, or allow the plain (math) back end.
    sources:
      - https://github.com/pytorch/pytorch/issues/136758
      - https://github.com/pytorch/pytorch/issues/138864
    example: "RuntimeError: No available kernel. Aborting execution."
