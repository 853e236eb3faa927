<?xml version="1.0"?>
<robot name="cabinet">
  <link name="base">
    <inertial><origin xyz="0.00292 0 0.02192"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.01 0 0.025" rpy="0 0 0"/><geometry><box size="0.19 0.26 0.15"/></geometry></visual>
    <collision><origin xyz="-0.01 0 0.025" rpy="0 0 0"/><geometry><box size="0.19 0.26 0.15"/></geometry></collision>
    <visual><origin xyz="0.095 0 0" rpy="0 0 0"/><geometry><box size="0.02 0.26 0.2"/></geometry></visual>
    <collision><origin xyz="0.095 0 0" rpy="0 0 0"/><geometry><box size="0.02 0.26 0.2"/></geometry></collision>
  </link>
</robot>
