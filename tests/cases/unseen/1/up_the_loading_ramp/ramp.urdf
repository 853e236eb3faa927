<?xml version="1.0"?>
<robot name="ramp">
  <link name="base">
    <inertial><origin xyz="0 0 0"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0" rpy="0.15866 0 0"/><geometry><box size="0.2 0.25318 0.004"/></geometry></visual>
    <collision><origin xyz="0 0 0" rpy="0.15866 0 0"/><geometry><box size="0.2 0.25318 0.004"/></geometry></collision>
  </link>
</robot>
