find_package(GTest)
# ROCm comes without GoogleTest. The examples then build, and the tests say what they lack.
if(NOT GTest_FOUND)
    add_library(GTest::gtest_main INTERFACE IMPORTED)
    target_link_libraries(GTest::gtest_main INTERFACE gtest_main gtest)
endif()

add_custom_target(tests)

foreach(kernel gemm transpose)
    add_executable(test_${kernel} EXCLUDE_FROM_ALL test_${kernel}.cpp)
    target_link_libraries(test_${kernel} PRIVATE GTest::gtest_main)
    add_dependencies(tests test_${kernel})
    add_test(NAME test_${kernel} COMMAND test_${kernel})
    set_tests_properties(test_${kernel} PROPERTIES LABELS SMOKE_TEST)
endforeach()
