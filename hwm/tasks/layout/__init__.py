"""From a problem and a seed to a scene that satisfies its `:init`. docs/starts.md has the rules.

`generate` draws until a start is sound. For one draw, `table_plan` spreads what stands on the table, and `posing`
then takes each body in turn to `standing`, `supported` or `dropping`. `written` and `soundness` check the result.
"""
