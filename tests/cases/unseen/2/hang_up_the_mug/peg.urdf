<?xml version="1.0"?>
<robot name="peg">
  <link name="base">
    <inertial><origin xyz="0 0.04341 -0.04852"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0.04934 -0.10015" rpy="0 0 0"/><geometry><box size="0.1 0.1 0.01"/></geometry></visual>
    <collision><origin xyz="0 0.04934 -0.10015" rpy="0 0 0"/><geometry><box size="0.1 0.1 0.01"/></geometry></collision>
    <visual><origin xyz="0 0.04934 -0.00515" rpy="0 0 0"/><geometry><box size="0.02 0.02 0.18"/></geometry></visual>
    <collision><origin xyz="0 0.04934 -0.00515" rpy="0 0 0"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision>
    <visual><origin xyz="0 -0.02458 0.08754" rpy="-0.17 0 0"/><geometry><box size="0.01 0.15 0.01"/></geometry></visual>
    <collision><origin xyz="0 -0.02458 0.08754" rpy="-0.17 0 0"/><geometry><box size="0.01 0.15 0.01"/></geometry></collision>
  </link>
</robot>
