"""Background workers, scheduling on the GUI thread, and process-wide tuning."""
