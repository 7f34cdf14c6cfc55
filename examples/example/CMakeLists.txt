add_custom_target(examples)

function(add_example name)
    add_executable(${name} EXCLUDE_FROM_ALL ${ARGN})
    add_dependencies(examples ${name})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS REGRESSION_TEST)
endfunction()

add_subdirectory(01_gemm)
add_subdirectory(02_transpose)
add_subdirectory(03_softmax)
