"""Adds SVM Lab to the desktop's menu and has it open its files, for this user alone and only on request."""
