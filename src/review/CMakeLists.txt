ckit_folder(review USES host)
