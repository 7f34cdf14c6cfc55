# The native baselines of bench/simulator.py.
pkg_check_modules(openblas QUIET IMPORTED_TARGET openblas)
if(openblas_FOUND)
    add_executable(bench_native native.cpp)
    target_compile_options(bench_native PRIVATE -O2)
    target_link_libraries(bench_native PRIVATE PkgConfig::openblas)
    set_target_properties(bench_native PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endif()
