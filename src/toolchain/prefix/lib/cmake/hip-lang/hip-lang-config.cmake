# The target that CMake's HIP language links to every program.
if(NOT TARGET hip-lang::device)
    add_library(hip-lang::device INTERFACE IMPORTED)
    set_target_properties(hip-lang::device PROPERTIES
        INTERFACE_LINK_LIBRARIES amdhip64
        INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__=1)
endif()
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
