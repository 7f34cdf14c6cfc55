ckit_folder(report USES support)
