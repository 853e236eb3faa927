<?xml version="1.0"?>
<robot name="guides">
  <link name="base">
    <inertial><origin xyz="0 0 0"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0.109 0" rpy="0 0 0"/><geometry><box size="0.06 0.01 0.17"/></geometry></visual>
    <collision><origin xyz="0 0.109 0" rpy="0 0 0"/><geometry><box size="0.06 0.01 0.17"/></geometry></collision>
    <visual><origin xyz="-0.024 0.094 0" rpy="0 0 0"/><geometry><box size="0.012 0.02 0.17"/></geometry></visual>
    <collision><origin xyz="-0.024 0.094 0" rpy="0 0 0"/><geometry><box size="0.012 0.02 0.17"/></geometry></collision>
    <visual><origin xyz="0.024 0.094 0" rpy="0 0 0"/><geometry><box size="0.012 0.02 0.17"/></geometry></visual>
    <collision><origin xyz="0.024 0.094 0" rpy="0 0 0"/><geometry><box size="0.012 0.02 0.17"/></geometry></collision>
    <visual><origin xyz="0 -0.109 0" rpy="0 0 0"/><geometry><box size="0.06 0.01 0.17"/></geometry></visual>
    <collision><origin xyz="0 -0.109 0" rpy="0 0 0"/><geometry><box size="0.06 0.01 0.17"/></geometry></collision>
    <visual><origin xyz="-0.024 -0.094 0" rpy="0 0 0"/><geometry><box size="0.012 0.02 0.17"/></geometry></visual>
    <collision><origin xyz="-0.024 -0.094 0" rpy="0 0 0"/><geometry><box size="0.012 0.02 0.17"/></geometry></collision>
    <visual><origin xyz="0.024 -0.094 0" rpy="0 0 0"/><geometry><box size="0.012 0.02 0.17"/></geometry></visual>
    <collision><origin xyz="0.024 -0.094 0" rpy="0 0 0"/><geometry><box size="0.012 0.02 0.17"/></geometry></collision>
  </link>
</robot>
