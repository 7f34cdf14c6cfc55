find_package(yaml-cpp REQUIRED)
ckit_folder(workspace USES toolchain triage LIBRARIES yaml-cpp)
