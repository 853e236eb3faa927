<?xml version="1.0"?>
<robot name="cover-right">
  <link name="base">
    <inertial><origin xyz="0 0 -0.00219"/><mass value="0.07"/><inertia ixx="0.00035" iyy="0.00035" izz="0.00035" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.0405 0 -0.0175" rpy="0 0 0"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="0.0405 0 -0.0175" rpy="0 0 0"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="0.03507 0.02025 -0.0175" rpy="0 0 0.5236"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="0.03507 0.02025 -0.0175" rpy="0 0 0.5236"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="0.02025 0.03507 -0.0175" rpy="0 0 1.0472"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="0.02025 0.03507 -0.0175" rpy="0 0 1.0472"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="0 0.0405 -0.0175" rpy="0 0 1.5708"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="0 0.0405 -0.0175" rpy="0 0 1.5708"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="-0.02025 0.03507 -0.0175" rpy="0 0 2.0944"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="-0.02025 0.03507 -0.0175" rpy="0 0 2.0944"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="-0.03507 0.02025 -0.0175" rpy="0 0 2.61799"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="-0.03507 0.02025 -0.0175" rpy="0 0 2.61799"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="-0.0405 0 -0.0175" rpy="0 0 3.14159"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="-0.0405 0 -0.0175" rpy="0 0 3.14159"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="-0.03507 -0.02025 -0.0175" rpy="0 0 3.66519"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="-0.03507 -0.02025 -0.0175" rpy="0 0 3.66519"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="-0.02025 -0.03507 -0.0175" rpy="0 0 4.18879"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="-0.02025 -0.03507 -0.0175" rpy="0 0 4.18879"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="0 -0.0405 -0.0175" rpy="0 0 4.71239"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="0 -0.0405 -0.0175" rpy="0 0 4.71239"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="0.02025 -0.03507 -0.0175" rpy="0 0 5.23599"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="0.02025 -0.03507 -0.0175" rpy="0 0 5.23599"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="0.03507 -0.02025 -0.0175" rpy="0 0 5.75959"/><geometry><box size="0.004 0.02278 0.055"/></geometry></visual>
    <collision><origin xyz="0.03507 -0.02025 -0.0175" rpy="0 0 5.75959"/><geometry><box size="0.004 0.02278 0.055"/></geometry></collision>
    <visual><origin xyz="0 0 0.0125" rpy="0 0 0"/><geometry><cylinder radius="0.044" length="0.005"/></geometry></visual>
    <collision><origin xyz="0 0 0.0125" rpy="0 0 0"/><geometry><cylinder radius="0.044" length="0.005"/></geometry></collision>
    <visual><origin xyz="0 0 0.03" rpy="0 0 0"/><geometry><cylinder radius="0.0125" length="0.03"/></geometry></visual>
    <collision><origin xyz="0 0 0.03" rpy="0 0 0"/><geometry><cylinder radius="0.0125" length="0.03"/></geometry></collision>
  </link>
</robot>
