<?xml version="1.0"?>
<robot name="seesaw">
  <link name="base">
    <inertial><origin xyz="0 0 -0.0175"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.0175" rpy="0 0 0"/><geometry><box size="0.06 0.03 0.055"/></geometry></visual>
    <collision><origin xyz="0 0 -0.0175" rpy="0 0 0"/><geometry><box size="0.06 0.03 0.055"/></geometry></collision>
  </link>
  <link name="beam">
    <inertial><origin xyz="0 0 0.00062"/><mass value="0.12"/><inertia ixx="0.0006" iyy="0.0006" izz="0.0006" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.09 0.46 0.01"/></geometry></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.09 0.46 0.01"/></geometry></collision>
    <visual><origin xyz="0 -0.226 0.0125" rpy="0 0 0"/><geometry><box size="0.09 0.008 0.015"/></geometry></visual>
    <collision><origin xyz="0 -0.226 0.0125" rpy="0 0 0"/><geometry><box size="0.09 0.008 0.015"/></geometry></collision>
    <visual><origin xyz="0 0.226 0.0125" rpy="0 0 0"/><geometry><box size="0.09 0.008 0.015"/></geometry></visual>
    <collision><origin xyz="0 0.226 0.0125" rpy="0 0 0"/><geometry><box size="0.09 0.008 0.015"/></geometry></collision>
  </link>
  <joint name="beam_joint" type="revolute">
    <parent link="base"/><child link="beam"/>
    <origin xyz="0 0 0.025"/><axis xyz="1 0 0"/>
    <limit lower="-0.2" upper="0.2" effort="50" velocity="5"/>
    <dynamics damping="0.03"/>
  </joint>
</robot>
