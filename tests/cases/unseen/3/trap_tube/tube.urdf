<?xml version="1.0"?>
<robot name="tube">
  <link name="base">
    <inertial><origin xyz="0 -0.01045 -0.01372"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 -0.045 -0.0275" rpy="0 0 0"/><geometry><box size="0.07 0.15 0.05"/></geometry></visual>
    <collision><origin xyz="0 -0.045 -0.0275" rpy="0 0 0"/><geometry><box size="0.07 0.15 0.05"/></geometry></collision>
    <visual><origin xyz="0 0.105 -0.0275" rpy="0 0 0"/><geometry><box size="0.07 0.03 0.05"/></geometry></visual>
    <collision><origin xyz="0 0.105 -0.0275" rpy="0 0 0"/><geometry><box size="0.07 0.03 0.05"/></geometry></collision>
    <visual><origin xyz="0 0.06 -0.05" rpy="0 0 0"/><geometry><box size="0.07 0.06 0.005"/></geometry></visual>
    <collision><origin xyz="0 0.06 -0.05" rpy="0 0 0"/><geometry><box size="0.07 0.06 0.005"/></geometry></collision>
    <visual><origin xyz="-0.031 0 0" rpy="0 0 0"/><geometry><box size="0.008 0.24 0.095"/></geometry></visual>
    <collision><origin xyz="-0.031 0 0" rpy="0 0 0"/><geometry><box size="0.008 0.24 0.095"/></geometry></collision>
    <visual><origin xyz="0.031 0 0" rpy="0 0 0"/><geometry><box size="0.008 0.24 0.095"/></geometry></visual>
    <collision><origin xyz="0.031 0 0" rpy="0 0 0"/><geometry><box size="0.008 0.24 0.095"/></geometry></collision>
    <visual><origin xyz="-0.0205 0 0.05" rpy="0 0 0"/><geometry><box size="0.029 0.24 0.005"/></geometry></visual>
    <collision><origin xyz="-0.0205 0 0.05" rpy="0 0 0"/><geometry><box size="0.029 0.24 0.005"/></geometry></collision>
    <visual><origin xyz="0.0205 0 0.05" rpy="0 0 0"/><geometry><box size="0.029 0.24 0.005"/></geometry></visual>
    <collision><origin xyz="0.0205 0 0.05" rpy="0 0 0"/><geometry><box size="0.029 0.24 0.005"/></geometry></collision>
  </link>
</robot>
