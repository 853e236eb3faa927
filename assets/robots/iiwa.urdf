<?xml version="1.0"?>
<!-- A KUKA LBR iiwa with the Panda's hand. The meshes are those that ship with PyBullet. -->
<robot name="iiwa">
  <link name="link0">
    <inertial><mass value="5"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_0.stl"/></geometry><material name="link0"><color rgba="0.75 0.76 0.78 1"/></material></visual>
    <collision><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_0.stl"/></geometry></collision>
  </link>
  <joint name="joint1" type="revolute"><parent link="link0"/><child link="link1"/><origin rpy="0 0 0" xyz="0 0 0.1575"/><axis xyz="0 0 1"/><limit effort="176" lower="-2.967" upper="2.967" velocity="1.7"/></joint>
  <link name="link1">
    <inertial><mass value="4"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_1.stl"/></geometry><material name="link1"><color rgba="0.75 0.76 0.78 1"/></material></visual>
    <collision><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_1.stl"/></geometry></collision>
  </link>
  <joint name="joint2" type="revolute"><parent link="link1"/><child link="link2"/><origin rpy="1.570796327 0 3.141592654" xyz="0 0 0.2025"/><axis xyz="0 0 1"/><limit effort="176" lower="-2.094" upper="2.094" velocity="1.7"/></joint>
  <link name="link2">
    <inertial><mass value="4"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_2.stl"/></geometry><material name="link2"><color rgba="1 0.45 0.1 1"/></material></visual>
    <collision><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_2.stl"/></geometry></collision>
  </link>
  <joint name="joint3" type="revolute"><parent link="link2"/><child link="link3"/><origin rpy="1.570796327 0 3.141592654" xyz="0 0.2045 0"/><axis xyz="0 0 1"/><limit effort="110" lower="-2.967" upper="2.967" velocity="1.75"/></joint>
  <link name="link3">
    <inertial><mass value="3"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_3.stl"/></geometry><material name="link3"><color rgba="0.75 0.76 0.78 1"/></material></visual>
    <collision><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_3.stl"/></geometry></collision>
  </link>
  <joint name="joint4" type="revolute"><parent link="link3"/><child link="link4"/><origin rpy="1.570796327 0 0" xyz="0 0 0.2155"/><axis xyz="0 0 1"/><limit effort="110" lower="-2.094" upper="2.094" velocity="2.27"/></joint>
  <link name="link4">
    <inertial><mass value="2.7"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_4.stl"/></geometry><material name="link4"><color rgba="1 0.45 0.1 1"/></material></visual>
    <collision><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_4.stl"/></geometry></collision>
  </link>
  <joint name="joint5" type="revolute"><parent link="link4"/><child link="link5"/><origin rpy="-1.570796327 3.141592654 0" xyz="0 0.1845 0"/><axis xyz="0 0 1"/><limit effort="110" lower="-2.967" upper="2.967" velocity="2.44"/></joint>
  <link name="link5">
    <inertial><mass value="1.7"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_5.stl"/></geometry><material name="link5"><color rgba="0.75 0.76 0.78 1"/></material></visual>
    <collision><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_5.stl"/></geometry></collision>
  </link>
  <joint name="joint6" type="revolute"><parent link="link5"/><child link="link6"/><origin rpy="1.570796327 0 0" xyz="0 0 0.2155"/><axis xyz="0 0 1"/><limit effort="40" lower="-2.094" upper="2.094" velocity="3.14"/></joint>
  <link name="link6">
    <inertial><mass value="1.8"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_6.stl"/></geometry><material name="link6"><color rgba="1 0.45 0.1 1"/></material></visual>
    <collision><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_6.stl"/></geometry></collision>
  </link>
  <joint name="joint7" type="revolute"><parent link="link6"/><child link="link7"/><origin rpy="-1.570796327 3.141592654 0" xyz="0 0.081 0"/><axis xyz="0 0 1"/><limit effort="40" lower="-3.054" upper="3.054" velocity="3.14"/></joint>
  <link name="link7">
    <inertial><mass value="0.3"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_7.stl"/></geometry><material name="link7"><color rgba="0.75 0.76 0.78 1"/></material></visual>
    <collision><geometry><mesh filename="package://pybullet_data/kuka_iiwa/meshes/link_7.stl"/></geometry></collision>
  </link>
  <joint name="flange" type="fixed"><parent link="link7"/><child link="hand"/><origin rpy="0 0 3.141592654" xyz="0 0 0.05"/></joint>
  <link name="hand">
    <inertial><mass value="0.81"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><geometry><mesh filename="package://pybullet_data/franka_panda/meshes/visual/hand.obj"/></geometry><material name="hand"><color rgba="1 1 1 1"/></material></visual>
    <collision><geometry><mesh filename="package://pybullet_data/franka_panda/meshes/collision/hand.obj"/></geometry></collision>
  </link>
  <joint name="left_finger_joint" type="prismatic"><parent link="hand"/><child link="left_finger"/><origin rpy="0 0 0" xyz="0 0 0.0584"/><axis xyz="0 1 0"/><limit effort="20" lower="0" upper="0.04" velocity="0.2"/></joint>
  <link name="left_finger">
    <inertial><mass value="0.1"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><geometry><mesh filename="package://pybullet_data/franka_panda/meshes/visual/finger.obj"/></geometry><material name="left_finger"><color rgba="1 1 1 1"/></material></visual>
    <collision><geometry><mesh filename="package://pybullet_data/franka_panda/meshes/collision/finger.obj"/></geometry></collision>
  </link>
  <joint name="right_finger_joint" type="prismatic"><parent link="hand"/><child link="right_finger"/><origin rpy="0 0 0" xyz="0 0 0.0584"/><axis xyz="0 -1 0"/><limit effort="20" lower="0" upper="0.04" velocity="0.2"/></joint>
  <link name="right_finger">
    <inertial><mass value="0.1"/><inertia ixx="0.01" ixy="0" ixz="0" iyy="0.01" iyz="0" izz="0.01"/></inertial>
    <visual><origin rpy="0 0 3.141592654"/><geometry><mesh filename="package://pybullet_data/franka_panda/meshes/visual/finger.obj"/></geometry><material name="right_finger"><color rgba="1 1 1 1"/></material></visual>
    <collision><origin rpy="0 0 3.141592654"/><geometry><mesh filename="package://pybullet_data/franka_panda/meshes/collision/finger.obj"/></geometry></collision>
  </link>
  <joint name="tool_joint" type="fixed"><parent link="hand"/><child link="tool"/><origin rpy="0 0 0" xyz="0 0 0.105"/></joint>
  <link name="tool"/>
</robot>
