# Takes the place of CK's module of this name in the build trees that ckit configures. CK's adds one target per
# source, which is nearly all of a 1.9 GB build.ninja and of the time that ninja takes to start.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

macro(enable_clang_tidy)
endmacro()

function(clang_tidy_check)
endfunction()
