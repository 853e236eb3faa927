<?xml version="1.0"?>
<robot name="caddy">
  <link name="base">
    <inertial><origin xyz="0 0 -0.02799"/><mass value="0.35"/><inertia ixx="0.00175" iyy="0.00175" izz="0.00175" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.037" rpy="0 0 0"/><geometry><box size="0.122 0.262 0.006"/></geometry></visual>
    <collision><origin xyz="0 0 -0.037" rpy="0 0 0"/><geometry><box size="0.122 0.262 0.006"/></geometry></collision>
    <visual><origin xyz="-0.058 0 -0.0245" rpy="0 0 0"/><geometry><box size="0.006 0.262 0.019"/></geometry></visual>
    <collision><origin xyz="-0.058 0 -0.0245" rpy="0 0 0"/><geometry><box size="0.006 0.262 0.019"/></geometry></collision>
    <visual><origin xyz="0.058 0 -0.0245" rpy="0 0 0"/><geometry><box size="0.006 0.262 0.019"/></geometry></visual>
    <collision><origin xyz="0.058 0 -0.0245" rpy="0 0 0"/><geometry><box size="0.006 0.262 0.019"/></geometry></collision>
    <visual><origin xyz="0 -0.128 -0.0245" rpy="0 0 0"/><geometry><box size="0.11 0.006 0.019"/></geometry></visual>
    <collision><origin xyz="0 -0.128 -0.0245" rpy="0 0 0"/><geometry><box size="0.11 0.006 0.019"/></geometry></collision>
    <visual><origin xyz="0 0.128 -0.0245" rpy="0 0 0"/><geometry><box size="0.11 0.006 0.019"/></geometry></visual>
    <collision><origin xyz="0 0.128 -0.0245" rpy="0 0 0"/><geometry><box size="0.11 0.006 0.019"/></geometry></collision>
    <visual><origin xyz="0 0 0.003" rpy="0 0 0"/><geometry><box size="0.025 0.025 0.074"/></geometry></visual>
    <collision><origin xyz="0 0 0.003" rpy="0 0 0"/><geometry><box size="0.025 0.025 0.074"/></geometry></collision>
  </link>
</robot>
