ckit_folder(codeobj EXCLUDE helper/main.cpp USES report LIBRARIES ckit_llvm)

add_executable(ckit-codeobj helper/main.cpp)
target_link_libraries(ckit-codeobj PRIVATE ckit_codeobj)
set_target_properties(ckit-codeobj PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CKIT_LIB_DIR})
ckit_precompile(ckit-codeobj)
