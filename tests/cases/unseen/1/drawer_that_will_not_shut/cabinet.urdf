<?xml version="1.0"?>
<robot name="cabinet">
  <link name="base">
    <inertial><origin xyz="0.04921 0 0.02171"/><mass value="2"/><inertia ixx="0.01" iyy="0.01" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.0275 -0.145 -0.005" rpy="0 0 0"/><geometry><box size="0.2 0.01 0.11"/></geometry></visual>
    <collision><origin xyz="0.0275 -0.145 -0.005" rpy="0 0 0"/><geometry><box size="0.2 0.01 0.11"/></geometry></collision>
    <visual><origin xyz="0.0275 0.145 -0.005" rpy="0 0 0"/><geometry><box size="0.2 0.01 0.11"/></geometry></visual>
    <collision><origin xyz="0.0275 0.145 -0.005" rpy="0 0 0"/><geometry><box size="0.2 0.01 0.11"/></geometry></collision>
    <visual><origin xyz="0.1225 0 -0.005" rpy="0 0 0"/><geometry><box size="0.01 0.28 0.11"/></geometry></visual>
    <collision><origin xyz="0.1225 0 -0.005" rpy="0 0 0"/><geometry><box size="0.01 0.28 0.11"/></geometry></collision>
    <visual><origin xyz="0.0275 0 0.055" rpy="0 0 0"/><geometry><box size="0.2 0.3 0.01"/></geometry></visual>
    <collision><origin xyz="0.0275 0 0.055" rpy="0 0 0"/><geometry><box size="0.2 0.3 0.01"/></geometry></collision>
  </link>
  <link name="drawer">
    <inertial><origin xyz="0.07209 0 0.01705"/><mass value="0.3"/><inertia ixx="0.0015" iyy="0.0015" izz="0.0015" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0.09 0 0.004" rpy="0 0 0"/><geometry><box size="0.18 0.27 0.008"/></geometry></visual>
    <collision><origin xyz="0.09 0 0.004" rpy="0 0 0"/><geometry><box size="0.18 0.27 0.008"/></geometry></collision>
    <visual><origin xyz="0.09 -0.132 0.029" rpy="0 0 0"/><geometry><box size="0.18 0.006 0.042"/></geometry></visual>
    <collision><origin xyz="0.09 -0.132 0.029" rpy="0 0 0"/><geometry><box size="0.18 0.006 0.042"/></geometry></collision>
    <visual><origin xyz="0.09 0.132 0.029" rpy="0 0 0"/><geometry><box size="0.18 0.006 0.042"/></geometry></visual>
    <collision><origin xyz="0.09 0.132 0.029" rpy="0 0 0"/><geometry><box size="0.18 0.006 0.042"/></geometry></collision>
    <visual><origin xyz="0.177 0 0.029" rpy="0 0 0"/><geometry><box size="0.006 0.258 0.042"/></geometry></visual>
    <collision><origin xyz="0.177 0 0.029" rpy="0 0 0"/><geometry><box size="0.006 0.258 0.042"/></geometry></collision>
    <visual><origin xyz="-0.005 0 0.0325" rpy="0 0 0"/><geometry><box size="0.01 0.27 0.065"/></geometry></visual>
    <collision><origin xyz="-0.005 0 0.0325" rpy="0 0 0"/><geometry><box size="0.01 0.27 0.065"/></geometry></collision>
    <visual><origin xyz="-0.0325 0 0.045" rpy="0 0 0"/><geometry><box size="0.045 0.02 0.02"/></geometry></visual>
    <collision><origin xyz="-0.0325 0 0.045" rpy="0 0 0"/><geometry><box size="0.045 0.02 0.02"/></geometry></collision>
  </link>
  <joint name="drawer_joint" type="prismatic">
    <parent link="base"/><child link="drawer"/>
    <origin xyz="-0.0725 0 -0.05"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.17" effort="50" velocity="5"/>
    <dynamics damping="0"/>
  </joint>
</robot>
