<?xml version="1.0"?>
<robot name="bench">
  <link name="base">
    <inertial><origin xyz="0 0 0.02446"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.045" rpy="0 0 0"/><geometry><box size="0.28 0.24 0.015"/></geometry></visual>
    <collision><origin xyz="0 0 0.045" rpy="0 0 0"/><geometry><box size="0.28 0.24 0.015"/></geometry></collision>
    <visual><origin xyz="-0.1325 0 -0.0075" rpy="0 0 0"/><geometry><box size="0.015 0.24 0.09"/></geometry></visual>
    <collision><origin xyz="-0.1325 0 -0.0075" rpy="0 0 0"/><geometry><box size="0.015 0.24 0.09"/></geometry></collision>
    <visual><origin xyz="0.1325 0 -0.0075" rpy="0 0 0"/><geometry><box size="0.015 0.24 0.09"/></geometry></visual>
    <collision><origin xyz="0.1325 0 -0.0075" rpy="0 0 0"/><geometry><box size="0.015 0.24 0.09"/></geometry></collision>
  </link>
</robot>
