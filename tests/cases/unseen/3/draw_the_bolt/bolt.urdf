<?xml version="1.0"?>
<robot name="bolt">
  <link name="base">
    <inertial><origin xyz="0 -0.01063 -0.01701"/><mass value="0.15"/><inertia ixx="0.00075" iyy="0.00075" izz="0.00075" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.02" rpy="0 0 0"/><geometry><box size="0.025 0.31 0.04"/></geometry></visual>
    <collision><origin xyz="0 0 -0.02" rpy="0 0 0"/><geometry><box size="0.025 0.31 0.04"/></geometry></collision>
    <visual><origin xyz="0 -0.1425 0.02" rpy="0 0 0"/><geometry><box size="0.025 0.025 0.04"/></geometry></visual>
    <collision><origin xyz="0 -0.1425 0.02" rpy="0 0 0"/><geometry><box size="0.025 0.025 0.04"/></geometry></collision>
  </link>
</robot>
