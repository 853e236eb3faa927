<?xml version="1.0"?>
<robot name="fence">
  <link name="base">
    <inertial><origin xyz="0 0.03143 0"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.115 -0.005 0" rpy="0 0 0"/><geometry><box size="0.01 0.16 0.025"/></geometry></visual>
    <collision><origin xyz="-0.115 -0.005 0" rpy="0 0 0"/><geometry><box size="0.01 0.16 0.025"/></geometry></collision>
    <visual><origin xyz="0.115 -0.005 0" rpy="0 0 0"/><geometry><box size="0.01 0.16 0.025"/></geometry></visual>
    <collision><origin xyz="0.115 -0.005 0" rpy="0 0 0"/><geometry><box size="0.01 0.16 0.025"/></geometry></collision>
    <visual><origin xyz="0 0.08 0" rpy="0 0 0"/><geometry><box size="0.24 0.01 0.025"/></geometry></visual>
    <collision><origin xyz="0 0.08 0" rpy="0 0 0"/><geometry><box size="0.24 0.01 0.025"/></geometry></collision>
  </link>
</robot>
