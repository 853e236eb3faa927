<?xml version="1.0"?>
<robot name="green">
  <link name="base">
    <inertial><origin xyz="-0.00359 -0.01474 -0.01601"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 -0.095 -0.0175" rpy="0 0 0"/><geometry><box size="0.4 0.47 0.04"/></geometry></visual>
    <collision><origin xyz="0 -0.095 -0.0175" rpy="0 0 0"/><geometry><box size="0.4 0.47 0.04"/></geometry></collision>
    <visual><origin xyz="0 0.305 -0.0175" rpy="0 0 0"/><geometry><box size="0.4 0.05 0.04"/></geometry></visual>
    <collision><origin xyz="0 0.305 -0.0175" rpy="0 0 0"/><geometry><box size="0.4 0.05 0.04"/></geometry></collision>
    <visual><origin xyz="-0.105 0.21 -0.0175" rpy="0 0 0"/><geometry><box size="0.19 0.14 0.04"/></geometry></visual>
    <collision><origin xyz="-0.105 0.21 -0.0175" rpy="0 0 0"/><geometry><box size="0.19 0.14 0.04"/></geometry></collision>
    <visual><origin xyz="0.165 0.21 -0.0175" rpy="0 0 0"/><geometry><box size="0.07 0.14 0.04"/></geometry></visual>
    <collision><origin xyz="0.165 0.21 -0.0175" rpy="0 0 0"/><geometry><box size="0.07 0.14 0.04"/></geometry></collision>
    <visual><origin xyz="-0.205 0 -0.0075" rpy="0 0 0"/><geometry><box size="0.01 0.68 0.06"/></geometry></visual>
    <collision><origin xyz="-0.205 0 -0.0075" rpy="0 0 0"/><geometry><box size="0.01 0.68 0.06"/></geometry></collision>
    <visual><origin xyz="0.205 0 -0.0075" rpy="0 0 0"/><geometry><box size="0.01 0.68 0.06"/></geometry></visual>
    <collision><origin xyz="0.205 0 -0.0075" rpy="0 0 0"/><geometry><box size="0.01 0.68 0.06"/></geometry></collision>
    <visual><origin xyz="0 -0.335 -0.0075" rpy="0 0 0"/><geometry><box size="0.4 0.01 0.06"/></geometry></visual>
    <collision><origin xyz="0 -0.335 -0.0075" rpy="0 0 0"/><geometry><box size="0.4 0.01 0.06"/></geometry></collision>
    <visual><origin xyz="0 0.335 -0.0075" rpy="0 0 0"/><geometry><box size="0.4 0.01 0.06"/></geometry></visual>
    <collision><origin xyz="0 0.335 -0.0075" rpy="0 0 0"/><geometry><box size="0.4 0.01 0.06"/></geometry></collision>
    <visual><origin xyz="0.07 0 0.02" rpy="0 0 0"/><geometry><cylinder radius="0.03" length="0.035"/></geometry></visual>
    <collision><origin xyz="0.07 0 0.02" rpy="0 0 0"/><geometry><cylinder radius="0.03" length="0.035"/></geometry></collision>
  </link>
</robot>
