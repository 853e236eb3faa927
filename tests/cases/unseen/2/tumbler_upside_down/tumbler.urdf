<?xml version="1.0"?>
<robot name="tumbler">
  <link name="base">
    <inertial><origin xyz="0 0 -0.0067"/><mass value="0.09"/><inertia ixx="0.00045" iyy="0.00045" izz="0.00045" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.057" rpy="0 0 0"/><geometry><cylinder radius="0.03" length="0.006"/></geometry></visual>
    <collision><origin xyz="0 0 -0.057" rpy="0 0 0"/><geometry><cylinder radius="0.03" length="0.006"/></geometry></collision>
    <visual><origin xyz="0.028 0 0.003" rpy="0 0 0"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="0.028 0 0.003" rpy="0 0 0"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="0.02425 0.014 0.003" rpy="0 0 0.5236"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="0.02425 0.014 0.003" rpy="0 0 0.5236"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="0.014 0.02425 0.003" rpy="0 0 1.0472"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="0.014 0.02425 0.003" rpy="0 0 1.0472"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="0 0.028 0.003" rpy="0 0 1.5708"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="0 0.028 0.003" rpy="0 0 1.5708"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="-0.014 0.02425 0.003" rpy="0 0 2.0944"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="-0.014 0.02425 0.003" rpy="0 0 2.0944"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="-0.02425 0.014 0.003" rpy="0 0 2.61799"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="-0.02425 0.014 0.003" rpy="0 0 2.61799"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="-0.028 0 0.003" rpy="0 0 3.14159"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="-0.028 0 0.003" rpy="0 0 3.14159"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="-0.02425 -0.014 0.003" rpy="0 0 3.66519"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="-0.02425 -0.014 0.003" rpy="0 0 3.66519"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="-0.014 -0.02425 0.003" rpy="0 0 4.18879"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="-0.014 -0.02425 0.003" rpy="0 0 4.18879"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="0 -0.028 0.003" rpy="0 0 4.71239"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="0 -0.028 0.003" rpy="0 0 4.71239"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="0.014 -0.02425 0.003" rpy="0 0 5.23599"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="0.014 -0.02425 0.003" rpy="0 0 5.23599"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
    <visual><origin xyz="0.02425 -0.014 0.003" rpy="0 0 5.75959"/><geometry><box size="0.004 0.01608 0.114"/></geometry></visual>
    <collision><origin xyz="0.02425 -0.014 0.003" rpy="0 0 5.75959"/><geometry><box size="0.004 0.01608 0.114"/></geometry></collision>
  </link>
</robot>
