"""A solver that the user wrote: reading its file, and running it in a process of its own."""
