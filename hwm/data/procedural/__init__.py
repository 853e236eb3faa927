"""The generated scenes and tasks that the world model is trained on."""
