ckit_folder(host USES support)
