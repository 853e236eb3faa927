<?xml version="1.0"?>
<robot name="board">
  <link name="base">
    <inertial><origin xyz="-0.0137 0 -0.01598"/><mass value="0.08"/><inertia ixx="0.0004" iyy="0.0004" izz="0.0004" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.0195" rpy="0 0 0"/><geometry><box size="0.21 0.14 0.006"/></geometry></visual>
    <collision><origin xyz="0 0 -0.0195" rpy="0 0 0"/><geometry><box size="0.21 0.14 0.006"/></geometry></collision>
    <visual><origin xyz="-0.0875 0 0.003" rpy="0 0 0"/><geometry><box size="0.035 0.024 0.039"/></geometry></visual>
    <collision><origin xyz="-0.0875 0 0.003" rpy="0 0 0"/><geometry><box size="0.035 0.024 0.039"/></geometry></collision>
  </link>
</robot>
