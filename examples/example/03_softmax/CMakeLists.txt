find_package(Python3 REQUIRED COMPONENTS Interpreter)

# As in CK: the generator lists its sources when CMake runs, and writes them when the build needs them.
execute_process(
    COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/generate.py
            --output_dir ${CMAKE_CURRENT_BINARY_DIR} --list_blobs ${CMAKE_CURRENT_BINARY_DIR}/blob_list.txt
    COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS ${CMAKE_CURRENT_BINARY_DIR}/blob_list.txt SOFTMAX_BLOBS ENCODING UTF-8)
add_custom_command(
    OUTPUT ${SOFTMAX_BLOBS}
    COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_LIST_DIR}/generate.py --output_dir ${CMAKE_CURRENT_BINARY_DIR}
    VERBATIM)

add_example(tile_example_softmax_fwd softmax_fwd.cpp ${SOFTMAX_BLOBS})
target_include_directories(tile_example_softmax_fwd PRIVATE ${CMAKE_CURRENT_LIST_DIR})
