<?xml version="1.0"?>
<robot name="slope">
  <link name="base">
    <inertial><origin xyz="0 0.03263 -0.00635"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0.00104 -0.00585" rpy="0.175 0 0"/><geometry><box size="0.12 0.36 0.008"/></geometry></visual>
    <collision><origin xyz="0 0.00104 -0.00585" rpy="0.175 0 0"/><geometry><box size="0.12 0.36 0.008"/></geometry></collision>
    <visual><origin xyz="-0.063 0 6e-05" rpy="0.175 0 0"/><geometry><box size="0.006 0.36 0.02"/></geometry></visual>
    <collision><origin xyz="-0.063 0 6e-05" rpy="0.175 0 0"/><geometry><box size="0.006 0.36 0.02"/></geometry></collision>
    <visual><origin xyz="0.063 0 6e-05" rpy="0.175 0 0"/><geometry><box size="0.006 0.36 0.02"/></geometry></visual>
    <collision><origin xyz="0.063 0 6e-05" rpy="0.175 0 0"/><geometry><box size="0.006 0.36 0.02"/></geometry></collision>
    <visual><origin xyz="0 0.1531 -0.01275" rpy="0 0 0"/><geometry><box size="0.1 0.02 0.057"/></geometry></visual>
    <collision><origin xyz="0 0.1531 -0.01275" rpy="0 0 0"/><geometry><box size="0.1 0.02 0.057"/></geometry></collision>
  </link>
</robot>
