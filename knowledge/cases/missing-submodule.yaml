version: 1
cases:
  - name: ck-config-not-generated
    category: missing-submodule
    strength: certain
    symptom: ck/config.h is not found
    evidence: '\Wck/(config|version)\.h(\W{1,3} file not found|: No such file)'
    cause: CMake writes that header when CK is configured, so a bare checkout does not have it.
    fix: Configure CK once, and add its build/include to the include path.
    sources: https://github.com/ROCm/composable_kernel/blob/8e22e1ae3/CMakeLists.txt
    example: "ck.hpp:6:10: fatal error: 'ck/config.h' file not found"

  - name: ck-headers-absent
    category: missing-submodule
    strength: certain
    symptom: CK's headers are not found
    evidence:
      - '\W(ck|ck_tile)/[\w/.]+(\W{1,3} file not found|\W?: No such file)'
      - '\W(fmha_[fb]wd\w*|mask|bias|rotary|layernorm2d_fwd|rmsnorm2d_fwd|moe_sorting_api|fused_moe\w*|smoothquant)\.hpp(\W{1,3} file not found|: No such file)'
    cause: >
      The project carries CK as a submodule, which a plain clone or a source archive leaves empty, or which is at an
      older commit than the code expects. A CK from the system is no substitute.
    fix: git submodule sync && git submodule update --init --recursive. In aiter, CK_DIR can name another checkout.
    sources: https://github.com/pytorch/pytorch/issues/149809
    example: "op.cu:3:10: fatal error: ck_tile/core.hpp: No such file or directory"

  - name: ck-folder-empty
    category: missing-submodule
    symptom: a file of the CK submodule is not there
    evidence:
      - '(?i)(No such file or directory|can.t open file|cannot (find|stat|open)).*(3rdparty|third.?party|csrc|external)/(composable_?kernel|ck\b|aiter)'
      - '(?i)(3rdparty|third.?party|csrc|external)/(composable_?kernel|aiter)\S* ?(: No such file|is missing|not found|does not exist|is empty)'
      - '(?i)CK is needed by aiter|(No such file|can.t open file).*composable_?kernel/(example|include|library)'
      - '(?i)No (url|submodule mapping) found .*composable_?kernel|Could not find any of CMakeLists.* in .*composable_?kernel'
      - 'Failed to (clone|recurse into submodule path) .*composable_?kernel|(Unable to checkout|Fetched in submodule path).*composable_?kernel'
    cause: The submodule was not checked out, so its generators and headers are missing.
    fix: git submodule sync && git submodule update --init --recursive
    sources:
      - https://github.com/microsoft/BitBLAS/issues/278
      - https://github.com/ROCm/aiter/blob/e4048607a5/setup.py
    example: "python3: can't open file '/src/csrc/composable_kernel/example/ck_tile/01_fmha/generate.py': [Errno 2]"

  - name: submodule-folder-empty
    category: missing-submodule
    symptom: CMake is sent into a folder with no sources
    evidence: 'does not contain a CMakeLists\.txt file|which is not an existing directory|Cannot find source file|include could not find'
    with: '(?i)^ *(add_subdirectory given source ")?\S*(3rd.?party|third.?party|extern(al)?|submodules?|\bdeps|vendor)/|given source "\S*(party|extern)'
    cause: The folder is a submodule that was not checked out.
    fix: git submodule sync && git submodule update --init --recursive
    sources: https://github.com/pytorch/pytorch/issues/22254
    example: |
      /src/third_party/composable_kernel
      does not contain a CMakeLists.txt file.

  - name: other-submodule-absent
    category: missing-submodule
    symptom: a submodule was not checked out
    evidence:
      - '(?i)(did you|forg[eo]t to|please|make sure|need to|try) .*(git submodule (update|init)|clone --recurs)'
      - '(?i)\bsubmodules? (\S+ )?(is |are |was |were |has |have )?(missing|empty|not (been )?(found|available|initiali[sz]ed|checked out))'
      - '(?i)\bsubmodules?\b.*\b(invalid|missing|empty|uninitiali[sz]ed)\b|\b(missing|empty|uninitiali[sz]ed) (git )?submodules?\b'
      - 'is missing, please use source distribution|Could not find any of CMakeLists\.txt'
      - 'into submodule path \S+ failed|Failed to recurse into submodule|No url found for submodule|in submodule path \S+, but it did not'
      - '\W(cutlass|cute)/[\w/.]+(\W{1,3} file not found|: No such file)'
    errors:
      - '(?i)git submodule update|clone --recursive|\Wgit\W+submodule\W+update'
      - '(?i)(No such file|can.t open file|Could not find|not found).*/(3rdparty|third.?party)/'
      - '(?i)(3rdparty|third.?party)/[^\s:]+\W+(No such file|needed by|not found|does not exist)'
    cause: A plain clone or a source archive leaves submodules empty, and a failed fetch leaves them behind the pinned commit.
    fix: git submodule sync && git submodule update --init --recursive
    sources:
      - https://github.com/ROCm/pytorch/issues/728
      - https://github.com/ROCm/rdc/issues/20
      - https://github.com/Dao-AILab/flash-attention/pull/1446
    example: "Did you run 'git submodule update --init --recursive'?"

  - name: ck-paths-too-long
    category: missing-submodule
    strength: certain
    symptom: git cannot check CK out
    evidence: '(unable to create file|cannot create directory).*(tensor_operation_instance|composable_?kernel).*Filename too long'
    cause: The paths of CK's instances pass Windows' limit of 260 characters.
    fix: git config --global core.longpaths true, then check the submodule out again.
    sources: https://github.com/facebookresearch/xformers/issues/605
    example: "error: unable to create file library/src/tensor_operation_instance/gpu/gemm/a.cpp: Filename too long"
