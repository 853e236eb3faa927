"""An exam that others wrote: KinDER's Obstruction3D and Packing3D, run with the ordinary agent."""
