sheetlight_subfolders()
