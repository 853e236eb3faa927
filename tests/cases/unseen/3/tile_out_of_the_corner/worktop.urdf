<?xml version="1.0"?>
<robot name="worktop">
  <link name="base">
    <inertial><origin xyz="0.01498 0.01498 -0.01123"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.015" rpy="0 0 0"/><geometry><box size="0.36 0.42 0.015"/></geometry></visual>
    <collision><origin xyz="0 0 -0.015" rpy="0 0 0"/><geometry><box size="0.36 0.42 0.015"/></geometry></collision>
    <visual><origin xyz="0.17 0 0.0075" rpy="0 0 0"/><geometry><box size="0.02 0.42 0.03"/></geometry></visual>
    <collision><origin xyz="0.17 0 0.0075" rpy="0 0 0"/><geometry><box size="0.02 0.42 0.03"/></geometry></collision>
    <visual><origin xyz="-0.01 0.2 0.0075" rpy="0 0 0"/><geometry><box size="0.34 0.02 0.03"/></geometry></visual>
    <collision><origin xyz="-0.01 0.2 0.0075" rpy="0 0 0"/><geometry><box size="0.34 0.02 0.03"/></geometry></collision>
  </link>
</robot>
