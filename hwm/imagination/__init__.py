"""Imagining in physics: objectives, the keyframe optimiser, foreseen harm, and beliefs about physics."""
