"""URDF, kinematics and grippers."""
