<?xml version="1.0"?>
<robot name="shaker">
  <link name="base">
    <inertial><origin xyz="0 0 -0.0059"/><mass value="0.06"/><inertia ixx="0.0003" iyy="0.0003" izz="0.0003" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.0525" rpy="0 0 0"/><geometry><cylinder radius="0.031" length="0.005"/></geometry></visual>
    <collision><origin xyz="0 0 -0.0525" rpy="0 0 0"/><geometry><cylinder radius="0.031" length="0.005"/></geometry></collision>
    <visual><origin xyz="0.029 0 0.0025" rpy="0 0 0"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="0.029 0 0.0025" rpy="0 0 0"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="0.02511 0.0145 0.0025" rpy="0 0 0.5236"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="0.02511 0.0145 0.0025" rpy="0 0 0.5236"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="0.0145 0.02511 0.0025" rpy="0 0 1.0472"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="0.0145 0.02511 0.0025" rpy="0 0 1.0472"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="0 0.029 0.0025" rpy="0 0 1.5708"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="0 0.029 0.0025" rpy="0 0 1.5708"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="-0.0145 0.02511 0.0025" rpy="0 0 2.0944"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="-0.0145 0.02511 0.0025" rpy="0 0 2.0944"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="-0.02511 0.0145 0.0025" rpy="0 0 2.61799"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="-0.02511 0.0145 0.0025" rpy="0 0 2.61799"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="-0.029 0 0.0025" rpy="0 0 3.14159"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="-0.029 0 0.0025" rpy="0 0 3.14159"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="-0.02511 -0.0145 0.0025" rpy="0 0 3.66519"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="-0.02511 -0.0145 0.0025" rpy="0 0 3.66519"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="-0.0145 -0.02511 0.0025" rpy="0 0 4.18879"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="-0.0145 -0.02511 0.0025" rpy="0 0 4.18879"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="0 -0.029 0.0025" rpy="0 0 4.71239"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="0 -0.029 0.0025" rpy="0 0 4.71239"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="0.0145 -0.02511 0.0025" rpy="0 0 5.23599"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="0.0145 -0.02511 0.0025" rpy="0 0 5.23599"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
    <visual><origin xyz="0.02511 -0.0145 0.0025" rpy="0 0 5.75959"/><geometry><box size="0.004 0.01661 0.105"/></geometry></visual>
    <collision><origin xyz="0.02511 -0.0145 0.0025" rpy="0 0 5.75959"/><geometry><box size="0.004 0.01661 0.105"/></geometry></collision>
  </link>
</robot>
