"""An exam that others wrote: KinDER's Obstruction3D and Packing3D, sat by the ordinary agent."""
