<?xml version="1.0"?>
<robot name="pusher">
  <link name="base">
    <inertial><origin xyz="0.02313 0 0"/><mass value="0.07"/><inertia ixx="0.00035" iyy="0.00035" izz="0.00035" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.0175 0 0" rpy="0 0 0"/><geometry><box size="0.42 0.02 0.02"/></geometry></visual>
    <collision><origin xyz="-0.0175 0 0" rpy="0 0 0"/><geometry><box size="0.42 0.02 0.02"/></geometry></collision>
    <visual><origin xyz="0.1985 0 0" rpy="0 0 0"/><geometry><box size="0.012 0.12 0.02"/></geometry></visual>
    <collision><origin xyz="0.1985 0 0" rpy="0 0 0"/><geometry><box size="0.012 0.12 0.02"/></geometry></collision>
    <visual><origin xyz="0.216 -0.055 0" rpy="0 0 0"/><geometry><box size="0.023 0.01 0.02"/></geometry></visual>
    <collision><origin xyz="0.216 -0.055 0" rpy="0 0 0"/><geometry><box size="0.023 0.01 0.02"/></geometry></collision>
    <visual><origin xyz="0.216 0.055 0" rpy="0 0 0"/><geometry><box size="0.023 0.01 0.02"/></geometry></visual>
    <collision><origin xyz="0.216 0.055 0" rpy="0 0 0"/><geometry><box size="0.023 0.01 0.02"/></geometry></collision>
  </link>
</robot>
