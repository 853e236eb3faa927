<?xml version="1.0"?>
<robot name="gutter">
  <link name="base">
    <inertial><origin xyz="-0.02596 0 0.00597"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.00162 0 0.03102" rpy="0 0.13 0"/><geometry><box size="0.48 0.11 0.006"/></geometry></visual>
    <collision><origin xyz="-0.00162 0 0.03102" rpy="0 0.13 0"/><geometry><box size="0.48 0.11 0.006"/></geometry></collision>
    <visual><origin xyz="0 -0.058 0.04341" rpy="0 0.13 0"/><geometry><box size="0.48 0.006 0.031"/></geometry></visual>
    <collision><origin xyz="0 -0.058 0.04341" rpy="0 0.13 0"/><geometry><box size="0.48 0.006 0.031"/></geometry></collision>
    <visual><origin xyz="0 0.058 0.04341" rpy="0 0.13 0"/><geometry><box size="0.48 0.006 0.031"/></geometry></visual>
    <collision><origin xyz="0 0.058 0.04341" rpy="0 0.13 0"/><geometry><box size="0.48 0.006 0.031"/></geometry></collision>
    <visual><origin xyz="-0.19921 0 -0.01889" rpy="0 0 0"/><geometry><box size="0.03 0.06 0.142"/></geometry></visual>
    <collision><origin xyz="-0.19921 0 -0.01889" rpy="0 0 0"/><geometry><box size="0.03 0.06 0.142"/></geometry></collision>
    <visual><origin xyz="0.16079 0 -0.04239" rpy="0 0 0"/><geometry><box size="0.03 0.06 0.095"/></geometry></visual>
    <collision><origin xyz="0.16079 0 -0.04239" rpy="0 0 0"/><geometry><box size="0.03 0.06 0.095"/></geometry></collision>
  </link>
</robot>
