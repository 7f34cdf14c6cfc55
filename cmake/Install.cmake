# Data that the program reads at run time: linked into the build tree, copied into an installation.
file(MAKE_DIRECTORY ${CKIT_SHARE_DIR})
foreach(folder knowledge plugin tutorials)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${CKIT_SHARE_DIR}/${folder} SYMBOLIC)
    install(DIRECTORY ${folder} DESTINATION share/ckit USE_SOURCE_PERMISSIONS)
endforeach()
install(DIRECTORY ${CKIT_BIN_DIR} DESTINATION . USE_SOURCE_PERMISSIONS)
install(DIRECTORY ${CKIT_LIB_DIR} DESTINATION lib USE_SOURCE_PERMISSIONS OPTIONAL)
install(FILES LICENSE DESTINATION share/doc/ckit RENAME copyright)
install(DIRECTORY docs/ DESTINATION share/doc/ckit)

# The script asks the program, so it never falls behind the table of operations.
file(WRITE ${PROJECT_BINARY_DIR}/completion/ckit "eval \"$(ckit completion bash)\"\n")
foreach(name ckit ck-docker)
    install(FILES ${PROJECT_BINARY_DIR}/completion/ckit DESTINATION share/bash-completion/completions RENAME ${name})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The ckit authors")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CKIT_LIB_DIR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS "cmake, ninja-build, git, python3")
# The toolchain is only recommended, since a machine with ROCm has its own.
if(LLVM_FOUND)
    set(llvm ${LLVM_VERSION_MAJOR})
    # dpkg-shlibdeps misses this one: the run path leads it to a link that belongs to the development package.
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libllvm${llvm}")
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-${llvm}, clang-tools-${llvm}, lld-${llvm}, llvm-${llvm}, g++, \
libamdhip64-dev, rocm-device-libs, rocm-cmake, googletest, libgtest-dev, ccache, rsync, openssh-client")
endif()
include(CPack)
