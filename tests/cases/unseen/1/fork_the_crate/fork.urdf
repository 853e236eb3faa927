<?xml version="1.0"?>
<robot name="fork">
  <link name="base">
    <inertial><origin xyz="-0.03966 0 -0.01115"/><mass value="0.06"/><inertia ixx="0.0003" iyy="0.0003" izz="0.0003" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.0325" rpy="0 0 0"/><geometry><box size="0.18 0.06 0.005"/></geometry></visual>
    <collision><origin xyz="0 0 -0.0325" rpy="0 0 0"/><geometry><box size="0.18 0.06 0.005"/></geometry></collision>
    <visual><origin xyz="-0.065 0 0.0025" rpy="0 0 0"/><geometry><box size="0.05 0.026 0.065"/></geometry></visual>
    <collision><origin xyz="-0.065 0 0.0025" rpy="0 0 0"/><geometry><box size="0.05 0.026 0.065"/></geometry></collision>
  </link>
</robot>
