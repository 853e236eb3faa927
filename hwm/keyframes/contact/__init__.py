"""The part of the world model that proposes grasps, forecasts what a contact leads to, and learns from trials."""
