<?xml version="1.0"?>
<robot name="far-bench">
  <link name="base">
    <inertial><origin xyz="0 0.0023 -0.00055"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0.015 0" rpy="0 0 0"/><geometry><box size="0.2 0.2 0.058"/></geometry></visual>
    <collision><origin xyz="0 0.015 0" rpy="0 0 0"/><geometry><box size="0.2 0.2 0.058"/></geometry></collision>
    <visual><origin xyz="0 -0.1 -0.005" rpy="0 0 0"/><geometry><box size="0.2 0.03 0.048"/></geometry></visual>
    <collision><origin xyz="0 -0.1 -0.005" rpy="0 0 0"/><geometry><box size="0.2 0.03 0.048"/></geometry></collision>
  </link>
</robot>
