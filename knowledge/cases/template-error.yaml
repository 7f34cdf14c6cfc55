version: 1
cases:
  - name: no-such-warp-gemm
    category: template-error
    symptom: no matrix instruction has this warp tile and these types
    evidence: 'error: .*(undefined template|incomplete type|no type named).*WarpGemm\w*Dispatcher'
    cause: The dispatcher is specialised only for the shapes that the hardware has, such as 32x32x8 and 16x16x16 for fp16.
    fix: Take the warp tile from `ckit explore mfma`.
    sources:
      - https://github.com/ROCm/composable_kernel/issues/1641
      - https://github.com/ROCm/rocm-libraries/pull/5213
    example: "d.hpp:9:1: error: implicit instantiation of undefined template 'ck_tile::impl::WarpGemmMfmaDispatcher<_Float16, _Float16, float, 16, 16, 8, false>'"

  - name: transpose-too-narrow
    category: template-error
    symptom: a tile is too narrow to be transposed in registers
    evidence: 'transpose_vectors\.hpp:\d+:\d+: error: static.assert'
    cause: The transpose works on 2x2 blocks of 16-bit values and 4x4 blocks of 8-bit values, and a thread holds fewer.
    fix: Give each thread more of the tile (a larger K tile or fewer threads), or use a layout that needs no transpose.
    sources: https://github.com/ROCm/composable_kernel/issues/1963
    example: "transpose_vectors.hpp:70:9: error: static assertion failed due to requirement '2 % 4 == 0': wrong!"

  - name: lds-too-large
    category: template-error
    symptom: the kernel needs more LDS than a workgroup can have
    evidence: 'local memory (\(\d+\) exceeds limit|limit exceeded)'
    cause: The kernel's __shared__ arrays together pass 64 KB (160 KB on gfx950).
    ck_cause: The tiles, times the pipeline's buffers, pass 64 KB (160 KB on gfx950).
    fix: Make the arrays smaller, or let phases of the kernel share one.
    ck_fix: Make the K tile smaller or use one LDS buffer; `ckit explore gemm` shows what a tile needs.
    sources:
      - https://github.com/ROCm/rocBLAS/issues/1193
      - https://github.com/ROCm/rocm-libraries/issues/11999
    example: "error: local memory (98304) exceeds limit (65536) in 'kernel'"

  - name: types-differ
    category: template-error
    symptom: a static assertion wants two types to be the same
    evidence: '\bstatic.assert(ion)? failed due to requirement \W(std::)?is_same(_v)?<'
    cause: The two types in the condition differ.
    fix: Convert the value, or change its type, at your own line.
    ck_fix: Convert the tile with cast_tile, or change its type, at your own line.
    sources: https://github.com/CongMa13/composable_kernel/blob/e6d41804/include/ck_tile/core/tensor/store_tile.hpp
    example: "store_tile.hpp:33:5: error: static assertion failed due to requirement 'std::is_same_v<float, _Float16>': wrong!"

  - name: assertion-in-template
    category: template-error
    strength: general
    symptom: a static assertion refuses the template's parameters
    evidence: '\bstatic.assert(ion)? failed'
    cause: The assertion's own message and condition are the reason.
    ck_cause: Most of CK's assertions check that tiles, waves, threads and vector widths divide one another; the condition says what this one checks.
    fix: Change the types or values at your own line until the condition holds.
    ck_fix: Change the parameters at your own line until the assertion holds; `ckit explore gemm` checks a tile without compiling.
    sources: https://github.com/ROCm/composable_kernel/issues/1963
    example: "block_gemm.hpp:40:9: error: static assertion failed due to requirement '96 % 64 == 0': wrong!"

  - name: instantiation-failed
    category: template-error
    strength: weak
    symptom: a template cannot be instantiated with these parameters
    evidence:
      - 'error: (no match|no member named|no type named|no viable|no template named|call (to|of) .* is ambiguous|ambiguous|invalid operands)'
      - 'error: (constexpr (variable|if)|non-type template argument|static assertion expression|non-constant condition|cannot (initialize|convert))'
      - 'error: (incomplete type|(variable|field) has incomplete|invalid use of incomplete|excess elements|zero.(size|length)|array size|invalid explicitly)'
      - 'error: (.* before deduction|.* is not a constant expression|(division|remainder) by zero|call to (implicitly-)?deleted|implicit instantiation)'
      - 'error: (type .* (cannot be used prior|does not provide)|member reference base|pack expansion|invalid (vector|application)|.* is not a member of)'
    with: 'note: (in instantiation of|candidate template ignored|while substituting)|required from|template argument deduction'
    cause: A type or a value does not fit what the template expects. The notes say why each candidate was refused.
    ck_cause: A type or a size does not fit what the template expects. A division that comes out as 0 often shows up like this.
    fix: Start from the first error and your own line; the later errors follow from it.
    sources: https://github.com/facebookresearch/xformers/issues/1026
    example: |
      tile.hpp:9:5: error: constexpr variable 'K0' must be initialized by a constant expression
      gemm.cpp:30:1: note: in instantiation of template class 'Policy<0>' requested here

  - name: template-arguments-wrong
    category: template-error
    strength: weak
    symptom: a template is used with the wrong arguments
    evidence:
      - 'error: (too (few|many) template arguments|wrong number of template arguments|template argument (for|\d+ is invalid))'
      - 'error: (implicit instantiation of undefined template|type/value mismatch at argument|explicit instantiation of)'
      - 'error: (recursive template instantiation|template instantiation depth|instantiating fold expression|use of class template)'
    cause: The arguments do not fit the template's declaration, or no specialisation has them.
    ck_cause: The arguments do not fit this CK's declaration, whose list changes from release to release, or no specialisation has them.
    fix: Compare the use with the declaration that is on the include path.
    ck_fix: Compare the use with the declaration in the CK that is on the include path.
    sources: https://github.com/ROCm/composable_kernel/issues/1641
    example: "gemm.cpp:21:7: error: too few template arguments for class template 'TileGemmTraits'"

  - name: error-inside-ck-template
    category: template-error
    strength: weak
    symptom: a template in CK's headers does not compile with these parameters
    evidence:
      - '\bck(_tile)?/\S+:\d+:\d+: error: (no matching|no viable|call to|ambiguous|invalid operands|zero.(size|length)|(division|remainder) by zero|constexpr (variable|if)|non-type template|excess elements|cannot initialize|no (member|type) named .*<)'
      - 'error: (no matching|no viable|invalid operands|incomplete type|no (member|type) named).*\bck(_tile)?::[\w:]+<'
    cause: The tile, the waves and the vector widths give a length of 0, or two distributions that do not agree.
    fix: Go back to parameters that compile and change one at a time; `ckit explore gemm` checks a tile without compiling.
    sources:
      - https://github.com/ROCm/composable_kernel/issues/1964
      - https://github.com/ROCm/composable_kernel/issues/2271
    example: "include/ck_tile/ops/policy.hpp:151:39: error: division by zero is undefined [-Werror,-Wdivision-by-zero]"
