version: 1
cases:
  - name: wave-size-not-constant
    category: version-mismatch
    strength: certain
    symptom: the code takes the wave size for a compile-time constant, and this ROCm does not
    evidence:
      - 'error: .*(__AMDGCN_WAVEFRONT_SIZE|\WwarpSize\W)|undeclared identifier \W__AMDGCN_WAVEFRONT_SIZE'
      - 'non-constexpr function \Woperator int\W cannot be used in a constant expression'
      - 'error: constexpr variable \W(warp|wave)_?[sS]ize\W must be initialized by a constant'
      - 'get_id\.hpp:\d+:\d+: error: constexpr function never produces'
    cause: ROCm 7 made warpSize a run-time value, and removed __AMDGCN_WAVEFRONT_SIZE soon after. This code is older.
    fix: Use a release of this code that is made for ROCm 7, or build with ROCm 6. In your own code, take the size from the target (64 on gfx9, otherwise 32).
    ck_fix: >
      Use the CK of your ROCm release, or build with ROCm 6. To keep this CK, declare `constexpr int warpSize = 64;` (32 for
      a Radeon) in the namespaces ck and ck_tile, before its headers. In your own code, call get_warp_size().
    sources:
      - https://github.com/ROCm/rocm-libraries/issues/3153
      - https://github.com/alpaka-group/mallocMC/issues/305
    example: "k.hpp:7:20: error: use of undeclared identifier '__AMDGCN_WAVEFRONT_SIZE'"

  - name: clang-newer-than-ck
    category: version-mismatch
    symptom: a newer clang refuses code that older ones took
    evidence:
      - 'error: a template argument list is expected after a name prefixed by the template keyword'
      - 'error: no member named \W[ab]_origin\W'
      - 'error: .*\[-Werror,-W(nrvo|switch-default|unsafe-buffer-usage\S*|unique-object-duplication|lifetime-safety\S*|deprecated-pragma)\]'
    cause: clang 19 and later (ROCm 6.3 on) check templates earlier and have new warnings, which -Werror makes errors.
    ck_cause: clang 19 and later (ROCm 6.3 on) check templates earlier and have new warnings, which CK's -Weverything -Werror makes errors.
    fix: Update the code, or turn off the warning that the message names with -Wno-NAME.
    ck_fix: Update CK. Until then, configure with -DBUILD_DEV=OFF and add -Wno-missing-template-arg-list-after-template-kw.
    sources:
      - https://github.com/RenderKit/oidn/issues/250
      - https://github.com/ROCm/composable_kernel/pull/1544
    example: "xdlops.hpp:957:42: error: a template argument list is expected after a name prefixed by the template keyword"

  - name: rocm-older-than-code
    category: version-mismatch
    symptom: the code uses a builtin, type or header that this ROCm or PyTorch does not have
    evidence:
      - '(use of undeclared identifier|unknown type name) \W(__builtin_amdgcn_|__amdgpu_|__hip_|hip(blas|sparse|solver|rtc)?[A-Z]|HIP[_B]|C10_HIP_)'
      - '(use of undeclared identifier|unknown type name) \W(nccl[A-Z]|rocblas_|miopen[A-Z]|hsa_|amdsmi_|__(shfl\w*|ballot|any|all)_sync|__syncwarp)'
      - 'error: \W+(hip(blas)?[A-Z]|HIP[_B])\w+\W+ (was not declared|does not name a type|has not been declared)'  # g++
      - '\Whip/(amd_detail/amd_)?hip_(fp[468]|bf16|ext_ocp)\.h(\W{1,3} file not found|: No such file)'
      - 'no member named \W\w+\W in \W(hipDeviceProp_t|hipPointerAttribute_t)|\WhipDeviceProp_t\W.* has no member'
      - 'error: (no (member|type) named \W\w+\W in namespace|\S+ is not a member of) \W+(at|c10|torch|rocprim|hipcub|thrust)\b'
      - 'error: .*(arguments to function call|cannot initialize a parameter).*__builtin_amdgcn|Intrinsic has incorrect (return|argument) type'
      - 'cannot find ROCm device library for ABI|(Attribute[Ee]rror: module|cannot import name \S+ from) \W(torch|triton)\b'
    errors:
      - '(?i)\b(requires?|needs?|only supported (on|with)) (at least )?(ROCm|HIP|PyTorch|torch|triton|flydsl|aiter) ?(version )?(>=? ?)?v?\d'
    cause: The code was written for another release of ROCm or PyTorch than the installed one.
    fix: Move to the ROCm and PyTorch that the project names, or to the project's release for yours.
    ck_fix: Check out the CK tag of your release (rocm-X.Y.Z), or move to the ROCm and PyTorch that the project names.
    sources:
      - https://github.com/ROCm/aiter/issues/2864
      - https://github.com/ROCm/aiter/issues/1395
    example: "io.hpp:5:3: error: use of undeclared identifier '__builtin_amdgcn_make_buffer_rsrc'"

  - name: compiler-flag-refused
    category: version-mismatch
    strength: weak
    symptom: the compiler does not know the flag {flag}
    evidence:
      - '(Unknown command line argument|error: (unknown argument:?|unknown warning option|unsupported option)) \W-*(?P<flag>\w[\w-]+)'
      - 'error: unrecognized command.line option \W+(?P<flag>\w[\w-]+)'  # g++
    unless:
      - '-(?P<flag>\w[\w-]+)\S* (-x hip )?(-[cE] )+(-P )?/dev/null'
      - '-(?P<flag>\w[\w-]+)\S* is not supported by hipcc'
      - 'hipcc not support: (-mllvm )?-*(?P<flag>\w[\w-]+)'
      - 'finish build|-c /dev/null'
    cause: The build passes a flag of one ROCm release's compiler to another compiler.
    fix: Use ROCm's own clang++, of the release that the project is for, or take the flag out.
    ck_fix: Use ROCm's own clang++, of the release that this CK or aiter is for, or take the flag out.
    sources:
      - https://github.com/ROCm/rocFFT/issues/194
      - https://github.com/ROCm/aiter/issues/1385
    example: |
      FAILED: gemm.cpp.o
      clang (LLVM option parsing): Unknown command line argument '-amdgpu-coerce-illegal-types=1'.

  - name: extension-for-other-torch
    category: version-mismatch
    symptom: a built extension does not fit the installed PyTorch
    evidence: 'undefined symbol: (_Z(T[IVS])?NK?(3c10|2at|5torch|6caffe2|8pybind11)|aoti_torch_|torch_)'
    cause: PyTorch's C++ interface changes with each release, and the wheel or the JIT cache was built against another.
    fix: Install the wheel made for this PyTorch, or build from source with --no-build-isolation. Clear aiter's JIT folder after an upgrade.
    sources: https://github.com/ROCm/aiter/issues/2843
    example: "ImportError: flash_attn_2_cuda.so: undefined symbol: _ZN3c105ErrorC2ENS_14SourceLocationESs"

  - name: library-of-other-release
    category: version-mismatch
    symptom: the program was linked against another release of a library
    evidence:
      - 'lib(amd|hsa|hip|roc|MIOpen|rccl)[\w-]*\.so\.\d+: cannot open shared object'
      - 'version \W(hip_|ROCR_|GLIBCXX_|GLIBC_|CXXABI_|LLVM_|amd_comgr_)[\d.]+\W not found'
      - 'undefined (symbol:|reference to) \W?(hip[A-Z]\w+(R0600|@|, version)|hsa_amd_\w+|amd_comgr_\w+|\S+@+(GLIBC|CXXABI))'
      - 'undefined (hidden )?symbol: __(oclc|ockl|ocml|llvm_amdgcn)_|amdgpu_code_object_version.: IDs have conflicting'
      - '\(Producer: \WLLVM.* Reader: |(?i:unsupported code object version)|hipErrorInsufficientDriver|driver version is insufficient'
    cause: The number in libamdhip64.so.N is ROCm's major version, and the one on the library path is another. Device libraries too must be those of the compiler's release.
    fix: Build again with the installed ROCm, or put the matching one first in LD_LIBRARY_PATH; `ldd` shows which is loaded.
    sources:
      - https://github.com/ROCm/aiter/issues/2864
      - https://github.com/ROCm/rocm-cli/issues/257
      - https://github.com/ROCm/composable_kernel/issues/594
      - https://github.com/ROCm/ROCR-Runtime/issues/166
    example: "ImportError: libamdhip64.so.6: cannot open shared object file: No such file or directory"

  - name: library-of-other-vendor
    category: version-mismatch
    symptom: a Python package was built for libraries that are not installed
    evidence: 'lib(cu(dart|blas\w*|dnn)|torch_cuda|c10_cuda|torch_hip|c10_hip)\.so[.\d]*: cannot open shared object'
    cause: The wheel is for another vendor's GPU than this PyTorch or machine, or it was installed without its dependencies.
    fix: Install PyTorch with its dependencies, or its build for ROCm or for the CPU, and then the package's wheel for that build.
    sources: https://github.com/pytorch/pytorch/issues/139410
    example: "ImportError: libcudart.so.13: cannot open shared object file: No such file or directory"

  - name: modules-of-two-builds
    category: version-mismatch
    strength: general
    symptom: a caller, a kernel library and its compiled modules do not fit together
    evidence:
      - 'Type[Ee]rror: \w+\(\): incompatible function arguments|expected at most \d+ argument\(s\) but received|is missing value for argument'
      - '(cannot import name \S+ from|Attribute[Ee]rror: module|No module named) \W(aiter\.(ops|[f-h]\w+|utility)|flash_attn\.|flydsl\.)'
      - '(cannot import name \S+ from|Attribute[Ee]rror: module) \W(aiter|flash_attn|flydsl)'
      - 'Type[Ee]rror: \S+\(\) (got (an unexpected keyword|multiple values for) argument|takes .* positional arguments? but|missing \d+ required)'
      - '_OpNamespace\W+\w+\W object has no attribute|type object \W(QuantType|ActivationType)\W has no attribute'
      - 'generate\.py: error: (unrecognized arguments|argument \S+ invalid choice)|generic_type: type \S+ (is already registered|referenced unknown)'
    with: '(?i)aiter|flash_?att|flydsl|\b(varlen_|mha_|fmha_)|_OpNamespace|generate\.py'
    cause: The modules come from different builds, with another pybind11 or another commit, or the caller expects another release.
    fix: Install the aiter or flash-attn that the caller pins, with the pybind11 of its wheel. Rebuild aiter with AITER_REBUILD=1.
    sources:
      - https://github.com/ROCm/aiter/issues/4770
      - https://github.com/ROCm/aiter/issues/4822
      - https://github.com/axolotl-ai-cloud/axolotl/issues/514
    example: |
      TypeError: fmha_fwd(): incompatible function arguments. The following argument types are supported:
          1. (q: aiter_tensor_t) -> None

  - name: caller-of-other-ck
    category: version-mismatch
    strength: general
    symptom: the code uses a name that this CK does not have
    evidence:
      - 'error: no (member|type|template) named \W\w+\W in (namespace \Wck(_tile)?(::\w+)*\W|\W(fmha|mha|layernorm2d|rmsnorm2d)\w*_(args|traits)\W)'
      - 'error: field designator \W\w+\W does not refer to any field in type \W\w+_(args|traits)'
      - 'error: no matching (constructor for initialization of|function for call to) \W(aiter::)?(fmha|mha)_[fb]wd\w*\W'
      - 'error: .*\b(fmha|mha)_\w+_(args|traits)\W.* has no (non-static data )?member|(too (few|many)|excess).*\bfmha_\w+_(args|traits)'
    cause: CK has no stable interface, and this code was written for another commit of it.
    fix: Check out the CK commit that the project pins (git submodule update), and see that no other CK is earlier on the include path.
    sources: https://github.com/ROCm/composable_kernel/pull/2775
    example: "mha.cu:88:14: error: no member named 'window_size' in 'fmha_fwd_args'"

  - name: module-misses-symbol
    category: version-mismatch
    strength: weak
    symptom: a library lacks a symbol that was there when it was built
    evidence:
      - '((Import|OS)[Ee]rror|symbol lookup error|\.so\S*:).*undefined symbol'
      - '(?i)(compiled|built) (with|against|for) (a )?(different|incompatible)|(ABI|ROCm version|HIP version) mismatch'
    errors: 'operator \w+::\w+ does not exist|(dtype|type) size changed, may indicate binary incompatibility'
    cause: It is loaded with other versions of its dependencies than it was built with.
    fix: Find the symbol's library with `c++filt` and `ldd`, and rebuild against the installed one.
    sources: https://github.com/ROCm/rocm-cli/issues/257
    example: "ImportError: _C.abi3.so: undefined symbol: hipblasLtMatmulAlgoGetHeuristic"

  - name: package-of-other-release
    category: version-mismatch
    strength: weak
    symptom: a package is not of the release that its caller expects
    evidence: '(?i)^ *(CMake \S+ or higher is required|at least (ROCm|HIP)\S* \S+ is required)'
    errors:
      - '(?i)version.*(mismatch|incompatible|not compatible|too (old|new|low)|does not match|is required|not supported)'
      - '(?i)(unsupported|incompatible|mismatch\w*|wrong) (\W?\w+\W? )?version|please upgrade|\d\.\d+\S* or (later|newer|higher|above)'
      - '(?i)(>=|==) ?\d+\.\d+\S* is required|requires \S+[<>=]=\d\S*, but you have'
      - 'cannot import name \S+ from \S+ \(\S*(site|dist)-packages/'
    cause: One of two packages that must fit together was upgraded alone.
    fix: Install the release that the message or the caller's requirements name; `pip check` lists such pairs.
    sources:
      - https://github.com/sgl-project/sglang/issues/2552
      - https://github.com/ROCm/aiter/tree/e4048607a5/aiter
    example: "RuntimeError: This version triton is not support gluon aot compile, please upgrade to 3.5.0 or higher!"

  - name: standard-library-too-new
    category: version-mismatch
    symptom: the host's C++ library does not compile as device code
    evidence: 'reference to __host__ function \W(__glibcxx_assert_fail|__throw_\w+)'
    cause: GCC 15's libstdc++ turns its assertions on, and they call a function that only the host has.
    fix: Point clang at an older GCC with --gcc-install-dir, or compile with -D_GLIBCXX_NO_ASSERTIONS.
    sources: https://github.com/ROCm/composable_kernel/issues/2887
    example: "array:210:2: error: reference to __host__ function '__glibcxx_assert_fail' in __host__ __device__ function"

  - name: other-compiler-than-tested
    category: version-mismatch
    strength: weak
    symptom: CK's own headers do not compile with this compiler and C++ library
    evidence:
      - '\bck(_tile)?/\S+:\d+:\d+: error: (no (member|type|template) named \W\w+\W in namespace \Wstd\W|constexpr function never produces|unknown type name \W(u?int\d+_t|concept|requires|_BitInt|__bf16))'
      - 'error: invalid value \W+(c|gnu)\+\+2\w'
    cause: CK is tested with the compiler of its own ROCm release. Another one, or another libstdc++, differs in what it includes and evaluates.
    fix: Check out the CK tag of your release (rocm-X.Y.Z). A missing std name needs only its header, or C++20.
    sources:
      - https://github.com/ROCm/composable_kernel/issues/3091
      - https://github.com/ROCm/composable_kernel/issues/2271
    example: "include/ck/a.hpp:17:54: error: no member named 'unique_ptr' in namespace 'std'"
