"""A language model as a source of goals and plans, none of which is used before hwm has checked it."""
