<?xml version="1.0"?>
<robot name="postbox">
  <link name="base">
    <inertial><origin xyz="0 0 -0.00152"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.075" rpy="0 0 0"/><geometry><box size="0.192 0.192 0.006"/></geometry></visual>
    <collision><origin xyz="0 0 -0.075" rpy="0 0 0"/><geometry><box size="0.192 0.192 0.006"/></geometry></collision>
    <visual><origin xyz="-0.093 0 0" rpy="0 0 0"/><geometry><box size="0.006 0.192 0.144"/></geometry></visual>
    <collision><origin xyz="-0.093 0 0" rpy="0 0 0"/><geometry><box size="0.006 0.192 0.144"/></geometry></collision>
    <visual><origin xyz="0.093 0 0" rpy="0 0 0"/><geometry><box size="0.006 0.192 0.144"/></geometry></visual>
    <collision><origin xyz="0.093 0 0" rpy="0 0 0"/><geometry><box size="0.006 0.192 0.144"/></geometry></collision>
    <visual><origin xyz="0 -0.093 0" rpy="0 0 0"/><geometry><box size="0.18 0.006 0.144"/></geometry></visual>
    <collision><origin xyz="0 -0.093 0" rpy="0 0 0"/><geometry><box size="0.18 0.006 0.144"/></geometry></collision>
    <visual><origin xyz="0 0.093 0" rpy="0 0 0"/><geometry><box size="0.18 0.006 0.144"/></geometry></visual>
    <collision><origin xyz="0 0.093 0" rpy="0 0 0"/><geometry><box size="0.18 0.006 0.144"/></geometry></collision>
    <visual><origin xyz="-0.058 0 0.075" rpy="0 0 0"/><geometry><box size="0.076 0.192 0.006"/></geometry></visual>
    <collision><origin xyz="-0.058 0 0.075" rpy="0 0 0"/><geometry><box size="0.076 0.192 0.006"/></geometry></collision>
    <visual><origin xyz="0.058 0 0.075" rpy="0 0 0"/><geometry><box size="0.076 0.192 0.006"/></geometry></visual>
    <collision><origin xyz="0.058 0 0.075" rpy="0 0 0"/><geometry><box size="0.076 0.192 0.006"/></geometry></collision>
    <visual><origin xyz="0 -0.0705 0.075" rpy="0 0 0"/><geometry><box size="0.04 0.051 0.006"/></geometry></visual>
    <collision><origin xyz="0 -0.0705 0.075" rpy="0 0 0"/><geometry><box size="0.04 0.051 0.006"/></geometry></collision>
    <visual><origin xyz="0 0.0705 0.075" rpy="0 0 0"/><geometry><box size="0.04 0.051 0.006"/></geometry></visual>
    <collision><origin xyz="0 0.0705 0.075" rpy="0 0 0"/><geometry><box size="0.04 0.051 0.006"/></geometry></collision>
  </link>
</robot>
