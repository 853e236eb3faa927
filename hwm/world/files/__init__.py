"""Reading the files that describe a problem: PDDL, binding and scene."""
