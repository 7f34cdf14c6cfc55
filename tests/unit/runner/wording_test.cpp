#include "runner/wording.hpp"

#include "support/text.hpp"

#include <gmock/gmock.h>

namespace ckit::runner {
namespace {

void expect_wording(std::string_view lines, const std::vector<Wording>& allowed) {
    for (const auto& line : split(lines, "\n")) {
        EXPECT_THAT(allowed, testing::Contains(wording_of(line))) << line;
    }
}

TEST(Wording, OfFailures) {
    expect_wording(R"(GEMM FAILED!
Result = FAIL
gemm 128x128 [FAILED]
Failed
fail
3 tests failed
Passed: 3, Failed: 2
Passed: 0 Failed: 2
Test 0 failed
test 0: FAIL
2 failed, 3 passed in 0.1s
3/5 tests passed
Passed 3 of 5
Mismatch at index 0: got 1.0 expected 2.0
❌ fp8 output
kernel and reference differ
Solution Validates: no
HIP error: invalid device function
17 values differ
Results do not match
Test did not pass
not ok 3 - gemm
correct: false
correct: 0
Errors: 12
num_errors=3
Found 3 errors
Validation failed. Errors: 0x12
Verification failed using the CPU reference
Warning: results differ
max err: 0.5, number of errors: 12, 3% wrong values
out[0] != ref[0]: 1 != 2
max error 0.5 exceeds tolerance 0.001
max error: nan
Wrong result
Incorrect!
expected 2, but got 3
NaN detected in the output
[checkAllclose atol=0.01 rtol=0.01 failed!]
sh: line 1: 12 Segmentation fault ./gemm)",
                   {Wording::failure});
}

TEST(Wording, OfTrouble) {
    expect_wording(R"(Failed to allocate the device vector
Error: cannot open input.bin
ERROR
Invalid mode 7
RuntimeError: out of memory
hipMalloc returned hipErrorOutOfMemory)",
                   {Wording::trouble, Wording::failure});
}

TEST(Wording, OfPassedChecks) {
    expect_wording(R"(max err: 1.2e-07 (tolerance 1e-3) PASS
FAILED: 0
OK
Passed: 3, Failed: 0
Passed: 3 Failed: 0 Errors: 0
0 tests failed
100% tests passed, 0 tests failed out of 12
5/5 tests passed
Test 3/5 passed
8/10 passed, 2 skipped
No mismatches found
0 errors
Errors: 0
mismatches = 0 / 1024
Results match
Validation passed.
test_gemm.py::test_shape[mismatch] PASSED [ 50%]
1/3 Test #1: handles failed launch ....   Passed    0.01 sec
3 passed, 1 xfailed in 0.12s
PASS: 85, expected 85
The CPU verification result is:correct)",
                   {Wording::verified});
}

TEST(Wording, OfOtherLines) {
    expect_wording(R"(forward pass: 3 ms
pass 1 of 3
max error: 0.001
Relative error = 1.2e-7
error threshold: 1e-3
Testing failure handling
hipGetLastError: no error
warning: failed to read the cache
failed to load the tuned kernel, falling back to the default
bf16 not supported, using fp16
reading /data/failed/input.bin
test_fail_fast
  -v    stop on mismatch
the launch failed as expected
arguments passed to the kernel: 3)",
                   {Wording::none});
}

} // namespace
} // namespace ckit::runner
