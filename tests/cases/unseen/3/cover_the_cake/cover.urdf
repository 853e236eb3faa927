<?xml version="1.0"?>
<robot name="cover">
  <link name="base">
    <inertial><origin xyz="0 0 -0.00241"/><mass value="0.15"/><inertia ixx="0.00075" iyy="0.00075" izz="0.00075" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.057 0 -0.02" rpy="0 0 0"/><geometry><box size="0.004 0.118 0.07"/></geometry></visual>
    <collision><origin xyz="-0.057 0 -0.02" rpy="0 0 0"/><geometry><box size="0.004 0.118 0.07"/></geometry></collision>
    <visual><origin xyz="0.057 0 -0.02" rpy="0 0 0"/><geometry><box size="0.004 0.118 0.07"/></geometry></visual>
    <collision><origin xyz="0.057 0 -0.02" rpy="0 0 0"/><geometry><box size="0.004 0.118 0.07"/></geometry></collision>
    <visual><origin xyz="0 -0.057 -0.02" rpy="0 0 0"/><geometry><box size="0.11 0.004 0.07"/></geometry></visual>
    <collision><origin xyz="0 -0.057 -0.02" rpy="0 0 0"/><geometry><box size="0.11 0.004 0.07"/></geometry></collision>
    <visual><origin xyz="0 0.057 -0.02" rpy="0 0 0"/><geometry><box size="0.11 0.004 0.07"/></geometry></visual>
    <collision><origin xyz="0 0.057 -0.02" rpy="0 0 0"/><geometry><box size="0.11 0.004 0.07"/></geometry></collision>
    <visual><origin xyz="0 0 0.0175" rpy="0 0 0"/><geometry><box size="0.118 0.118 0.005"/></geometry></visual>
    <collision><origin xyz="0 0 0.0175" rpy="0 0 0"/><geometry><box size="0.118 0.118 0.005"/></geometry></collision>
    <visual><origin xyz="0 0 0.0375" rpy="0 0 0"/><geometry><cylinder radius="0.014" length="0.035"/></geometry></visual>
    <collision><origin xyz="0 0 0.0375" rpy="0 0 0"/><geometry><cylinder radius="0.014" length="0.035"/></geometry></collision>
  </link>
</robot>
