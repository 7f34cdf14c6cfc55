version: 1
cases:
  - name: nan-in-attention
    category: nan
    symptom: attention gives NaN
    evidence: &nan
      - '(?i)ref\[\d+\]: *-?nan\b|max err: *-?nan\b'
      - '(?i)\b(contains?|has|have|produce[sd]?|found|detected|got|returned|encountered|is|are|became|with) (\d+ |an? |either )?\W?(inf\W{1,4}(or )?\W?)?nans?\b([^:=?]|$|[:=] ?(true|[1-9]))'
      - '(?i)\bnans? (values? )?(was |were )?(detected|found|encountered|in (the )?(output|result|grad|loss|logits|tensor|d[qkv]\b))'
      - '(?i)(diff(erence)?|delta|err(or)?|loss|grad.?norm|mean|max)\W{0,2}(:|=| is) ?(tensor\()?-?nan\b'
      - '(?i)(assert|^E  ).*(isnan|\bnan\b)|(has|is|any)_?nan\S{0,12} ?[:=] ?(tensor\()?true|nan_?count ?[:=] ?[1-9]'
      - '\[ *-?nan, +-?nan|tensor\(\[* *-?nan\b|nan location mismatch|nan, +nan, +nan'
      - '(?i)(error|fail).*\b(nans?|non-finite)\b|(^E  |Error).*isfinite'
      - '(?i)(\b|_)nans?(_count)? ?[:=] ?(true|[1-9])|\bfinite ?[:=] ?false|(norm|grad\w*|out(put)?|results?|logits)( is|:| ?=) ?-?nans?\b|non.?finite (number|value)s? (found|detected|in)'
    with: '(?i)fmha|flash.?att|\bmha|attention|seqlen'
    cause: >
      A row with no keys (an empty sequence, or one that is wholly masked) gives exp(-inf - -inf), or a pipeline that
      skips its loop stores accumulators that it never set.
    fix: Look for sequences of length 0 and wholly masked rows, and update CK. `ckit check` names the instruction that made the NaN.
    sources:
      - https://github.com/ROCm/composable_kernel/commit/770d2b77253b5bfbcc794d4133e7ecada63cdd44
      - https://github.com/ROCm/composable_kernel/commit/1da802bdf2cc56defeaacf73c63461fe3c4cf692
      - https://github.com/Dao-AILab/flash-attention/issues/334
    example: "fmha_fwd_d256_fp16_groupOUT Error: Incorrect results!        out[0] != ref[0]: -nan != 0"

  - name: nan-in-output
    category: nan
    symptom: the output holds NaN
    evidence: *nan
    cause: >
      Padding or memory that was never written reached the result, a value overflowed fp16 or fp8, or fp8 data is in
      the other GPU's format (FNUZ on gfx942, OCP on gfx950).
    fix: Run a small case under `ckit check`, which names the instruction that made the NaN and its operands.
    sources:
      - https://github.com/ROCm/composable_kernel/commit/ac9595a9f118a023e248eaffcfa5c324f36fd081
      - https://github.com/warpfront/hipfire/pull/575
      - https://github.com/ROCm/aiter/issues/4032
    example: "Greatest absolute difference: nan at index (3, 17) (up to 0.01 allowed)"

  - name: few-values-wrong
    category: wrong-results
    strength: general
    symptom: a few values differ from the reference
    evidence: &wrong
      - 'Incorrect results|out\[\d+\] != ref\[\d+\]'
      - 'max_diff: [\d.]*[1-9]|out\.size\(\) != ref\.size\(\)'
      - 'veri?fication result is: ?fail|\bvalid: ?n\b|number of errors: [1-9]'
    with: ', (0\.\d+|1\.\d+|[\d.]+e-\d+)% wrong values'
    cause: So few wrong values, above all if they move from run to run, point to a missing barrier or wait.
    fix: Run the same case under `ckit check`, which finds a race whichever order the waves ran in.
    sources:
      - https://github.com/ROCm/composable_kernel/pull/2934
      - https://github.com/ROCm/composable_kernel/pull/323
      - https://github.com/ROCm/composable_kernel/pull/371
    example: |
      Error: Incorrect results!        out[520] != ref[520]: 3 != 9.5
      max err: 6.5, number of errors: 8, 0.78125% wrong values

  - name: check-against-reference-failed
    category: wrong-results
    strength: general
    symptom: the output differs from the reference
    evidence: *wrong
    cause: >
      Most often the kernel accepted a size that its tile does not divide, and has no padding for it. Otherwise a
      layout or a stride is wrong.
    fix: Try sizes that are multiples of the tile. If those pass, turn padding on; if not, run `ckit check`.
    sources:
      - https://github.com/ROCm/composable_kernel/issues/392
      - https://github.com/ROCm/composable_kernel/commit/694c300145799f0e8a477a1de69a0414c997bea7
    example: "The CPU verification result is:fail"

  - name: tensors-not-close
    category: wrong-results
    strength: general
    symptom: a test finds the output too far from its reference
    evidence:
      - 'Tensor-likes are not (close|equal)|Mismatched elements: [1-9]|Not equal to tolerance'
      - '(?i)(AssertionError|^E  +assert|FAIL).*(\bdiff\b|_diff|mismatch|\btolerance|[ar]tol|not close|cos(ine)?.?sim|err(or)?.?ratio|accuracy)'
      - 'checkAllclose.*failed|(^E|AssertionError).*(allclose|assert_close|\.abs\(\)\.max\(\))'
      - '(?i)\b(verification|validation|accuracy (check|test)|correctness (check|test)) (has )?failed|\b(results?|outputs?) (mismatch|(do|does) not match)'
      - 'Convolution( \w+)? (Failed|FAILED): \d|Error beyond tolerance|Mismatch at \d+:|Gpu data is all zeros|Comparison FAILED|elements (differ|mismatch)'
      - '(AssertionError:|^E) +assert (tensor\()?\d+(\.\d+|\.?\d*e-\d+)\S* (.*\) )?<=? '
      - '(?i)\b(diff|err|error|delta|tolerance)\b.*\d\.\d.*\b(FAIL|mismatch)\b|max abs delta:.*delta details|\b(wrong|incorrect) (results?|outputs?)[:!]|AssertionError.*\ball.zeros?\b'
    cause: A kernel is wrong for this shape, the weights are not in the shuffled layout that it expects, or the tolerance is too tight for the type.
    fix: Find the smallest shape that fails, compare with another back end, and run it under `ckit check`.
    sources:
      - https://github.com/ROCm/aiter/blob/e4048607a5/aiter/test_common.py
      - https://github.com/ROCm/MIOpen/issues/743
      - https://github.com/ROCm/rocm-libraries/pull/1748
      - https://github.com/ROCm/flash-attention/issues/120
    example: "AssertionError: Tensor-likes are not close!"
