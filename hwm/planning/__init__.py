"""Refining a plan: goal poses, feasibility, backtracking, and feedback to the planner."""
