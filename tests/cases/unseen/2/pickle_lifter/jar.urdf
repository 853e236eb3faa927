<?xml version="1.0"?>
<robot name="jar">
  <link name="base">
    <inertial><origin xyz="0 0 -0.01196"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.072" rpy="0 0 0"/><geometry><box size="0.157 0.122 0.006"/></geometry></visual>
    <collision><origin xyz="0 0 -0.072" rpy="0 0 0"/><geometry><box size="0.157 0.122 0.006"/></geometry></collision>
    <visual><origin xyz="-0.0755 0 0.003" rpy="0 0 0"/><geometry><box size="0.006 0.122 0.144"/></geometry></visual>
    <collision><origin xyz="-0.0755 0 0.003" rpy="0 0 0"/><geometry><box size="0.006 0.122 0.144"/></geometry></collision>
    <visual><origin xyz="0.0755 0 0.003" rpy="0 0 0"/><geometry><box size="0.006 0.122 0.144"/></geometry></visual>
    <collision><origin xyz="0.0755 0 0.003" rpy="0 0 0"/><geometry><box size="0.006 0.122 0.144"/></geometry></collision>
    <visual><origin xyz="0 -0.058 0.003" rpy="0 0 0"/><geometry><box size="0.145 0.006 0.144"/></geometry></visual>
    <collision><origin xyz="0 -0.058 0.003" rpy="0 0 0"/><geometry><box size="0.145 0.006 0.144"/></geometry></collision>
    <visual><origin xyz="0 0.058 0.003" rpy="0 0 0"/><geometry><box size="0.145 0.006 0.144"/></geometry></visual>
    <collision><origin xyz="0 0.058 0.003" rpy="0 0 0"/><geometry><box size="0.145 0.006 0.144"/></geometry></collision>
  </link>
</robot>
