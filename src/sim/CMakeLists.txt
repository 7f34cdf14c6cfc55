ckit_folder(sim OWN_FLAGS USES codeobj gpu report support)

# Registers are read as integers and as floats in place, and a product is fused with a sum only where the instruction
# says so. Without errno and traps, loops over lanes can be vectorized.
target_compile_options(ckit_sim PUBLIC -fno-strict-aliasing
    PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math -Wno-psabi)
set_source_files_properties(matrix/product.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

# Every lane loop of the vector ALU is marked as safe to vectorize. Those that call libm, or are sanitized, stay scalar.
file(GLOB vector_alu valu/*.cpp)
set_source_files_properties(${vector_alu} PROPERTIES COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
