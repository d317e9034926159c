"""The main window: its layout, menus, presenter mode, help and crash handling."""
