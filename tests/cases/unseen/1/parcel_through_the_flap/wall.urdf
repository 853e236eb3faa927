<?xml version="1.0"?>
<robot name="wall">
  <link name="base">
    <inertial><origin xyz="0.00527 0 0.00659"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.16 0 0" rpy="0 0 0"/><geometry><box size="0.12 0.015 0.16"/></geometry></visual>
    <collision><origin xyz="-0.16 0 0" rpy="0 0 0"/><geometry><box size="0.12 0.015 0.16"/></geometry></collision>
    <visual><origin xyz="0.15 0 0" rpy="0 0 0"/><geometry><box size="0.14 0.015 0.16"/></geometry></visual>
    <collision><origin xyz="0.15 0 0" rpy="0 0 0"/><geometry><box size="0.14 0.015 0.16"/></geometry></collision>
    <visual><origin xyz="-0.01 0 0.0675" rpy="0 0 0"/><geometry><box size="0.18 0.015 0.025"/></geometry></visual>
    <collision><origin xyz="-0.01 0 0.0675" rpy="0 0 0"/><geometry><box size="0.18 0.015 0.025"/></geometry></collision>
  </link>
  <link name="flap">
    <inertial><origin xyz="0 0 -0.06"/><mass value="0.03"/><inertia ixx="0.00015" iyy="0.00015" izz="0.00015" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.06" rpy="0 0 0"/><geometry><box size="0.17 0.005 0.12"/></geometry></visual>
    <collision><origin xyz="0 0 -0.06" rpy="0 0 0"/><geometry><box size="0.17 0.005 0.12"/></geometry></collision>
  </link>
  <joint name="flap_joint" type="revolute">
    <parent link="base"/><child link="flap"/>
    <origin xyz="-0.01 0 0.05"/><axis xyz="1 0 0"/>
    <limit lower="-1.5" upper="1.5" effort="50" velocity="5"/>
    <dynamics damping="0.002"/>
  </joint>
</robot>
