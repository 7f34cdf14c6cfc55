find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp) # its name from version 0.8 on
    add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
ckit_folder(triage USES support LIBRARIES yaml-cpp::yaml-cpp)
