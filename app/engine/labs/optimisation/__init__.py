"""Labs on solvers, and on optimisation error against generalisation."""
