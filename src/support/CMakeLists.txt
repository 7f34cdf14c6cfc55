ckit_folder(support LIBRARIES fmt::fmt nlohmann_json::nlohmann_json PkgConfig::re2 Threads::Threads)
set_source_files_properties(paths.cpp PROPERTIES COMPILE_DEFINITIONS CKIT_VERSION="${PROJECT_VERSION}")
