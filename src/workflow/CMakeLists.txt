ckit_folder(workflow USES review profile)
