"""What the bundled lessons claim: a module for each lesson, and a function for each step, named after its title.

A function asserts what the step says in words. It returns the numbers of its caption, question and answer, in order,
leaving out those in formulas.
"""
