ckit_folder(setup USES support)
