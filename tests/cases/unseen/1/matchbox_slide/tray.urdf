<?xml version="1.0"?>
<robot name="tray">
  <link name="base">
    <inertial><origin xyz="0 -0.02579 -0.00098"/><mass value="0.15"/><inertia ixx="0.00075" iyy="0.00075" izz="0.00075" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 -0.04 0" rpy="0 0 0"/><geometry><box size="0.124 0.15 0.034"/></geometry></visual>
    <collision><origin xyz="0 -0.04 0" rpy="0 0 0"/><geometry><box size="0.124 0.15 0.034"/></geometry></collision>
    <visual><origin xyz="0 0.075 -0.0145" rpy="0 0 0"/><geometry><box size="0.124 0.08 0.005"/></geometry></visual>
    <collision><origin xyz="0 0.075 -0.0145" rpy="0 0 0"/><geometry><box size="0.124 0.08 0.005"/></geometry></collision>
    <visual><origin xyz="-0.0595 0.075 0.0005" rpy="0 0 0"/><geometry><box size="0.005 0.08 0.025"/></geometry></visual>
    <collision><origin xyz="-0.0595 0.075 0.0005" rpy="0 0 0"/><geometry><box size="0.005 0.08 0.025"/></geometry></collision>
    <visual><origin xyz="0.0595 0.075 0.0005" rpy="0 0 0"/><geometry><box size="0.005 0.08 0.025"/></geometry></visual>
    <collision><origin xyz="0.0595 0.075 0.0005" rpy="0 0 0"/><geometry><box size="0.005 0.08 0.025"/></geometry></collision>
    <visual><origin xyz="0 0.1125 0.0005" rpy="0 0 0"/><geometry><box size="0.114 0.005 0.025"/></geometry></visual>
    <collision><origin xyz="0 0.1125 0.0005" rpy="0 0 0"/><geometry><box size="0.114 0.005 0.025"/></geometry></collision>
  </link>
</robot>
