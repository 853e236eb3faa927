"""The symbolic level: PDDL in, plans out. It knows nothing of geometry."""
