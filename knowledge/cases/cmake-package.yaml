version: 1
cases:
  - name: ck-component-not-installed
    category: cmake-package
    strength: certain
    symptom: the installed CK lacks a component that is asked for
    evidence:
      - 'composable_kernel\w+Targets\.cmake|Unsupported component: \w+'
      - 'composable_kernel::\w+'
    with: 'CMake Error|could not find requested file|target was not found'
    cause: CK's package lists every component, but installs only those built for its GPU targets, and their names change between releases.
    fix: Ask find_package only for components that are installed, or build CK with a gfx9 target and at the commit that the project pins.
    sources:
      - https://github.com/ROCm/MIOpen/issues/2700
      - https://github.com/ROCm/composable_kernel/issues/782
    example: |
      CMake Error at composable_kernelConfig.cmake:24 (include):
          /opt/rocm/lib/cmake/composable_kernel/composable_kerneldevice_conv_operationsTargets.cmake

  - name: package-not-found
    category: cmake-package
    symptom: CMake does not find the package {package}
    evidence: &absent
      - 'Could not find a (package )?configuration file (provided by|for package) "(?P<package>[\w-]+)"'
      - 'By not providing "Find(?P<package>[\w-]+)\.cmake"'
      - '^ *Could NOT find (?P<package>[\w-]+)'
    with: 'CMake Error at .*(\((find_package|find_dependency)\)|FindPackageHandleStandardArgs)'
    unless: 'CMake Warning at .*\(find_package\)'
    cause: It is not installed, or its prefix is not searched. The package called ROCM comes from rocm-cmake.
    fix: Install its development package, and configure with -DCMAKE_PREFIX_PATH=/opt/rocm and the package's own prefix.
    sources:
      - https://github.com/ROCm/TheRock/pull/4595
      - https://github.com/AMDResearch/intelliperf/issues/165
    example: |
      CMake Error at CMakeLists.txt:82 (find_package):
        Could not find a package configuration file provided by "hip" with any of

  - name: package-perhaps-optional
    category: cmake-package
    strength: weak
    symptom: CMake does not find the package {package}
    evidence: *absent
    unless: 'CMake Warning at .*\(find_package\)|-- Configuring done'
    cause: It is not installed, or its prefix is not searched. The log does not show whether the build needs it.
    fix: Install its development package, and configure with -DCMAKE_PREFIX_PATH=/opt/rocm.
    sources: https://github.com/AMDResearch/intelliperf/issues/165
    example: '  By not providing "Findrocblas.cmake" in CMAKE_MODULE_PATH this project has'

  - name: googletest-absent
    category: cmake-package
    symptom: GoogleTest's headers are not found
    evidence: '\Wg(test|mock)/g(test|mock)\.h(\W{1,3} file not found|: No such file)'
    cause: GoogleTest is not installed, or the target does not link to it. ROCm comes without it.
    fix: Install it (libgtest-dev and libgmock-dev, gtest-devel and gmock-devel, or conda-forge's gtest), or link the target to GTest::gtest.
    sources:
      - https://github.com/ROCm/rccl/pull/237
      - https://github.com/llnl/units/issues/382
    example: |
      -- Could NOT find GTest (missing: GTEST_LIBRARY GTEST_INCLUDE_DIR GTEST_MAIN_LIBRARY)
      test_gemm.cpp:3:10: fatal error: 'gtest/gtest.h' file not found

  - name: rocm-cmake-too-old
    category: cmake-package
    symptom: a function of rocm-cmake is missing
    evidence: 'Unknown CMake command "rocm_\w+"'
    cause: rocm-cmake is older than the project needs, or was not found.
    fix: Install the rocm-cmake of your ROCm release, and put its prefix first in CMAKE_PREFIX_PATH.
    sources: https://github.com/ROCm/composable_kernel/issues/547
    example: '  Unknown CMake command "rocm_install_targets".'

  - name: rocm-not-located
    category: cmake-package
    strength: general
    symptom: CMake cannot load a package that the build needs
    evidence:
      - 'Failed to find ROCm root directory|does not contain the HIP runtime CMake package|Unknown CMake command "hip_\w+"'
      - 'CMake Error at .*(\(find_(package|dependency|path|library|file|program)\)|[Cc]onfig\.cmake:|Targets\.cmake:)'
      - 'CMake Error at .*(FindPackageHandleStandardArgs|/Find\w+\.cmake:)|[Rr]equired packages? (was|were) not found'
      - 'include could not find (requested|load) file|but this file does not exist|includes non-existent path'
      - 'but the target( was not found|$)|links to( target "\w+::|:$)|but they are set to NOTFOUND|\w-NOTFOUND\W+(needed by|in this)'
      - 'Could not find \w+ using the following (files|names)'
    cause: ROCm or another package is not where CMake looks, or is only partly installed.
    fix: Configure a new build folder with -DCMAKE_PREFIX_PATH=/opt/rocm and ROCm's own compiler; `ckit doctor` shows what is here.
    sources:
      - https://github.com/ROCm/TheRock/issues/3693
      - https://github.com/ROCm/rocALUTION/issues/133
    example: "  Failed to find ROCm root directory."

  - name: project-misses-dependency
    category: cmake-package
    strength: weak
    symptom: the project's own check finds a dependency missing
    evidence: '(?i)^ *[^-\s].*\b(not (be )?found|(cannot|can.t|could ?n.?t|could not|unable to|failed to) (find|locate)|not installed)\b'
    with: 'CMake Error at .*\(message\)'
    cause: ROCm or another package is not where the project looks for it.
    fix: Install what the message names, and configure a new build folder with ROCM_PATH and CMAKE_PREFIX_PATH set.
    sources: https://github.com/ROCm/hip/issues/3570
    example: |
      CMake Error at CMakeLists.txt:40 (message):
        HIP not found

  - name: compiler-not-usable
    category: cmake-package
    strength: weak
    symptom: CMake finds no compiler that works
    evidence:
      - 'is not a full path|is not able to compile a simple test program|No CMAKE_\w+_COMPILER could be found'
      - 'CMake Error at .*CMake(Determine|Test)HIPCompiler|Could not find compiler set in environment variable'
    cause: The compiler that the build names is not installed there, or lacks its device libraries or a C++ library.
    fix: Configure a new build folder with -DCMAKE_CXX_COMPILER=/opt/rocm/llvm/bin/clang++; `ckit doctor` shows what is here.
    sources:
      - https://github.com/ROCm/rpp/issues/374
      - https://github.com/xuhuisheng/rocm-build/issues/6
    example: "  is not a full path and was not found in the PATH."

  - name: ck-package-not-found
    category: cmake-package
    symptom: CMake does not find CK, and stops
    evidence: 'Could NOT find composable_kernel'
    with: 'CMake Error|Configuring incomplete'
    cause: The project needs an installed CK; a checkout or a build folder is no package.
    fix: Install CK (cmake --install, or ROCm's composablekernel-dev), and add its prefix to CMAKE_PREFIX_PATH.
    sources: https://github.com/ROCm/composable_kernel/tree/8e22e1ae3/client_example
    example: |
      -- Could NOT find composable_kernel (missing: composable_kernel_DIR)
      -- Configuring incomplete, errors occurred!

  - name: generated-sources-listed-twice
    category: cmake-package
    strength: certain
    symptom: ninja finds two rules for one generated source
    evidence: 'ninja: error: .*multiple rules generate \S*(fmha|layernorm2d)_\w+\.cpp'
    cause: CK's generator appends to its list of sources, so a second run of CMake lists each one twice.
    fix: Delete the files *blob_list.txt in the build folder, and run CMake again.
    sources: https://github.com/ROCm/composable_kernel/blob/8e22e1ae3/example/ck_tile/01_fmha/codegen/ops/fmha_fwd.py
    example: "ninja: error: build.ninja:79802: multiple rules generate example/ck_tile/01_fmha/fmha_fwd_d32_fp16.cpp"
