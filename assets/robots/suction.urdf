<?xml version="1.0"?>
<!-- A suction cup, 24 mm wide, on a stem. -->
<robot name="suction">
  <material name="steel"><color rgba="0.75 0.76 0.78 1"/></material>
  <material name="rubber"><color rgba="0.2 0.2 0.22 1"/></material>
  <link name="pump">
    <inertial><origin xyz="0 0 0.03"/><mass value="0.3"/><inertia ixx="0.0003" ixy="0" ixz="0" iyy="0.0003" iyz="0" izz="0.0002"/></inertial>
    <visual><origin xyz="0 0 0.02"/><geometry><cylinder radius="0.03" length="0.04"/></geometry><material name="steel"/></visual>
    <visual><origin xyz="0 0 0.085"/><geometry><cylinder radius="0.008" length="0.09"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0 0 0.02"/><geometry><cylinder radius="0.03" length="0.04"/></geometry></collision>
    <collision><origin xyz="0 0 0.085"/><geometry><cylinder radius="0.008" length="0.09"/></geometry></collision>
  </link>
  <joint name="cup_joint" type="fixed"><parent link="pump"/><child link="cup"/><origin xyz="0 0 0.135"/></joint>
  <link name="cup">
    <inertial><mass value="0.05"/><inertia ixx="0.00001" ixy="0" ixz="0" iyy="0.00001" iyz="0" izz="0.00001"/></inertial>
    <visual><geometry><cylinder radius="0.012" length="0.01"/></geometry><material name="rubber"/></visual>
    <collision><geometry><cylinder radius="0.012" length="0.01"/></geometry></collision>
  </link>
</robot>
