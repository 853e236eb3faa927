<?xml version="1.0"?>
<robot name="maze">
  <link name="base">
    <inertial><origin xyz="0.02494 0.01953 0"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.11625 0.03 0" rpy="0 0 0"/><geometry><box size="0.01 0.065 0.09"/></geometry></visual>
    <collision><origin xyz="-0.11625 0.03 0" rpy="0 0 0"/><geometry><box size="0.01 0.065 0.09"/></geometry></collision>
    <visual><origin xyz="-0.0375 0.0675 0" rpy="0 0 0"/><geometry><box size="0.1675 0.01 0.09"/></geometry></visual>
    <collision><origin xyz="-0.0375 0.0675 0" rpy="0 0 0"/><geometry><box size="0.1675 0.01 0.09"/></geometry></collision>
    <visual><origin xyz="-0.0375 -0.0075 0" rpy="0 0 0"/><geometry><box size="0.1675 0.01 0.09"/></geometry></visual>
    <collision><origin xyz="-0.0375 -0.0075 0" rpy="0 0 0"/><geometry><box size="0.1675 0.01 0.09"/></geometry></collision>
    <visual><origin xyz="0.04125 0.09625 0" rpy="0 0 0"/><geometry><box size="0.01 0.0475 0.09"/></geometry></visual>
    <collision><origin xyz="0.04125 0.09625 0" rpy="0 0 0"/><geometry><box size="0.01 0.0475 0.09"/></geometry></collision>
    <visual><origin xyz="0.07875 0.125 0" rpy="0 0 0"/><geometry><box size="0.085 0.01 0.09"/></geometry></visual>
    <collision><origin xyz="0.07875 0.125 0" rpy="0 0 0"/><geometry><box size="0.085 0.01 0.09"/></geometry></collision>
    <visual><origin xyz="0.11625 -0.005 0" rpy="0 0 0"/><geometry><box size="0.01 0.25 0.09"/></geometry></visual>
    <collision><origin xyz="0.11625 -0.005 0" rpy="0 0 0"/><geometry><box size="0.01 0.25 0.09"/></geometry></collision>
    <visual><origin xyz="0.04125 -0.07125 0" rpy="0 0 0"/><geometry><box size="0.01 0.1175 0.09"/></geometry></visual>
    <collision><origin xyz="0.04125 -0.07125 0" rpy="0 0 0"/><geometry><box size="0.01 0.1175 0.09"/></geometry></collision>
  </link>
</robot>
