<?xml version="1.0"?>
<robot name="mug">
  <link name="base">
    <inertial><origin xyz="-0.01419 0 -0.00485"/><mass value="0.1"/><inertia ixx="0.0005" iyy="0.0005" izz="0.0005" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.0215 0 -0.0425" rpy="0 0 0"/><geometry><cylinder radius="0.03" length="0.005"/></geometry></visual>
    <collision><origin xyz="-0.0215 0 -0.0425" rpy="0 0 0"/><geometry><cylinder radius="0.03" length="0.005"/></geometry></collision>
    <visual><origin xyz="0.0065 0 0.0025" rpy="0 0 0"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="0.0065 0 0.0025" rpy="0 0 0"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="0.00275 0.014 0.0025" rpy="0 0 0.5236"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="0.00275 0.014 0.0025" rpy="0 0 0.5236"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="-0.0075 0.02425 0.0025" rpy="0 0 1.0472"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="-0.0075 0.02425 0.0025" rpy="0 0 1.0472"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="-0.0215 0.028 0.0025" rpy="0 0 1.5708"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="-0.0215 0.028 0.0025" rpy="0 0 1.5708"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="-0.0355 0.02425 0.0025" rpy="0 0 2.0944"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="-0.0355 0.02425 0.0025" rpy="0 0 2.0944"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="-0.04575 0.014 0.0025" rpy="0 0 2.61799"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="-0.04575 0.014 0.0025" rpy="0 0 2.61799"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="-0.0495 0 0.0025" rpy="0 0 3.14159"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="-0.0495 0 0.0025" rpy="0 0 3.14159"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="-0.04575 -0.014 0.0025" rpy="0 0 3.66519"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="-0.04575 -0.014 0.0025" rpy="0 0 3.66519"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="-0.0355 -0.02425 0.0025" rpy="0 0 4.18879"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="-0.0355 -0.02425 0.0025" rpy="0 0 4.18879"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="-0.0215 -0.028 0.0025" rpy="0 0 4.71239"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="-0.0215 -0.028 0.0025" rpy="0 0 4.71239"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="-0.0075 -0.02425 0.0025" rpy="0 0 5.23599"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="-0.0075 -0.02425 0.0025" rpy="0 0 5.23599"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="0.00275 -0.014 0.0025" rpy="0 0 5.75959"/><geometry><box size="0.004 0.01608 0.085"/></geometry></visual>
    <collision><origin xyz="0.00275 -0.014 0.0025" rpy="0 0 5.75959"/><geometry><box size="0.004 0.01608 0.085"/></geometry></collision>
    <visual><origin xyz="0.029 0 0.031" rpy="0 0 0"/><geometry><box size="0.045 0.01 0.008"/></geometry></visual>
    <collision><origin xyz="0.029 0 0.031" rpy="0 0 0"/><geometry><box size="0.045 0.01 0.008"/></geometry></collision>
    <visual><origin xyz="0.029 0 -0.032" rpy="0 0 0"/><geometry><box size="0.045 0.01 0.008"/></geometry></visual>
    <collision><origin xyz="0.029 0 -0.032" rpy="0 0 0"/><geometry><box size="0.045 0.01 0.008"/></geometry></collision>
    <visual><origin xyz="0.0475 0 -0.0005" rpy="0 0 0"/><geometry><box size="0.008 0.01 0.055"/></geometry></visual>
    <collision><origin xyz="0.0475 0 -0.0005" rpy="0 0 0"/><geometry><box size="0.008 0.01 0.055"/></geometry></collision>
  </link>
</robot>
