"""The stroke network: it proposes strokes, forecasts what any stroke does, and so guides the optimiser."""
