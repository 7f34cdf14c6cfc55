pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET GLOBAL tomlplusplus)
ckit_folder(host USES support)
target_link_libraries(ckit_host PRIVATE PkgConfig::tomlplusplus)
