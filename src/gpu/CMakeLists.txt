ckit_folder(gpu USES support)
