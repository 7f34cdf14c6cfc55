ckit_folder(explore USES workspace gpu)
