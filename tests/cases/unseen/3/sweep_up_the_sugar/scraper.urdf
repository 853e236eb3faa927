<?xml version="1.0"?>
<robot name="scraper">
  <link name="base">
    <inertial><origin xyz="0 0 -0.02164"/><mass value="0.08"/><inertia ixx="0.0004" iyy="0.0004" izz="0.0004" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.035" rpy="0 0 0"/><geometry><box size="0.16 0.024 0.03"/></geometry></visual>
    <collision><origin xyz="0 0 -0.035" rpy="0 0 0"/><geometry><box size="0.16 0.024 0.03"/></geometry></collision>
    <visual><origin xyz="0 0 0.015" rpy="0 0 0"/><geometry><box size="0.03 0.02 0.07"/></geometry></visual>
    <collision><origin xyz="0 0 0.015" rpy="0 0 0"/><geometry><box size="0.03 0.02 0.07"/></geometry></collision>
  </link>
</robot>
