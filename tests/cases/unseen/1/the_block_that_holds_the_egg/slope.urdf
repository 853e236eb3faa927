<?xml version="1.0"?>
<robot name="slope">
  <link name="base">
    <inertial><origin xyz="0 0.04759 0.0112"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0.00075 0.0461" rpy="0.15 0 0"/><geometry><box size="0.11 0.28 0.008"/></geometry></visual>
    <collision><origin xyz="0 0.00075 0.0461" rpy="0.15 0 0"/><geometry><box size="0.11 0.28 0.008"/></geometry></collision>
    <visual><origin xyz="-0.058 0 0.05104" rpy="0.15 0 0"/><geometry><box size="0.006 0.28 0.018"/></geometry></visual>
    <collision><origin xyz="-0.058 0 0.05104" rpy="0.15 0 0"/><geometry><box size="0.006 0.28 0.018"/></geometry></collision>
    <visual><origin xyz="0.058 0 0.05104" rpy="0.15 0 0"/><geometry><box size="0.006 0.28 0.018"/></geometry></visual>
    <collision><origin xyz="0.058 0 0.05104" rpy="0.15 0 0"/><geometry><box size="0.006 0.28 0.018"/></geometry></collision>
    <visual><origin xyz="0 0.08172 -0.01487" rpy="0 0 0"/><geometry><box size="0.08 0.04 0.132"/></geometry></visual>
    <collision><origin xyz="0 0.08172 -0.01487" rpy="0 0 0"/><geometry><box size="0.08 0.04 0.132"/></geometry></collision>
  </link>
</robot>
