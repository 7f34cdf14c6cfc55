ckit_folder(codeobj USES report LIBRARIES ckit_llvm)
