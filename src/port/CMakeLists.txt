ckit_folder(port USES host)
