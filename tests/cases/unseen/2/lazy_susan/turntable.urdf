<?xml version="1.0"?>
<robot name="turntable">
  <link name="base">
    <inertial><origin xyz="0 0 -0.0275"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.0275" rpy="0 0 0"/><geometry><cylinder radius="0.08" length="0.015"/></geometry></visual>
    <collision><origin xyz="0 0 -0.0275" rpy="0 0 0"/><geometry><cylinder radius="0.08" length="0.015"/></geometry></collision>
  </link>
  <link name="top">
    <inertial><origin xyz="0 0 0.00801"/><mass value="0.6"/><inertia ixx="0.003" iyy="0.003" izz="0.003" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0.0075" rpy="0 0 0"/><geometry><cylinder radius="0.25" length="0.015"/></geometry></visual>
    <collision><origin xyz="0 0 0.0075" rpy="0 0 0"/><geometry><cylinder radius="0.25" length="0.015"/></geometry></collision>
    <visual><origin xyz="0.19053 0.11 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></visual>
    <collision><origin xyz="0.19053 0.11 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></collision>
    <visual><origin xyz="0 0.22 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></visual>
    <collision><origin xyz="0 0.22 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></collision>
    <visual><origin xyz="-0.19053 0.11 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></visual>
    <collision><origin xyz="-0.19053 0.11 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></collision>
    <visual><origin xyz="-0.19053 -0.11 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></visual>
    <collision><origin xyz="-0.19053 -0.11 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></collision>
    <visual><origin xyz="0 -0.22 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></visual>
    <collision><origin xyz="0 -0.22 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></collision>
    <visual><origin xyz="0.19053 -0.11 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></visual>
    <collision><origin xyz="0.19053 -0.11 0.034" rpy="0 0 0"/><geometry><cylinder radius="0.009" length="0.038"/></geometry></collision>
  </link>
  <joint name="top_joint" type="continuous">
    <parent link="base"/><child link="top"/>
    <origin xyz="0 0 -0.018"/><axis xyz="0 0 1"/>
    <dynamics damping="0.05"/>
  </joint>
</robot>
