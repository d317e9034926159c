"""Background workers, scheduling on the GUI thread, garbage collection and process-wide tuning."""
