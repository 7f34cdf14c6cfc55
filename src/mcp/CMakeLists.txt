ckit_folder(mcp USES ops)
