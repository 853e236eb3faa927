"""What the settings may be chosen from. The command line shows it in its help."""

CHOICES = {
    "predictor": ("auto", "learned", "sampled", "dense", "uniform"),
    "controller": ("qp", "mppi"),
    "perception": ("masks", "rgbd", "state"),
    "sensor": ("perfect", "realistic"),
    "shapes": ("known", "unknown"),
    "disturb": ("drop", "shove", "undo", "topple"),
}
MAX_LOOPS = 8
