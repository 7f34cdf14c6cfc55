find_package(CLI11 REQUIRED)
ckit_folder(cli EXCLUDE main.cpp USES mcp LIBRARIES CLI11::CLI11)

add_executable(ckit main.cpp)
target_link_libraries(ckit PRIVATE ckit_cli)
set_target_properties(ckit PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CKIT_BIN_DIR})
file(MAKE_DIRECTORY ${CKIT_BIN_DIR})
file(CREATE_LINK ckit ${CKIT_BIN_DIR}/ck-docker SYMBOLIC)
