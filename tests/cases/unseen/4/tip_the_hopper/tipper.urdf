<?xml version="1.0"?>
<robot name="tipper">
  <link name="base">
    <visual><origin xyz="0 -0.045 0.004"/><geometry><box size="0.15 0.13 0.008"/></geometry></visual>
    <collision><origin xyz="0 -0.045 0.004"/><geometry><box size="0.15 0.13 0.008"/></geometry></collision>
    <visual><origin xyz="0.07 0 0.058"/><geometry><box size="0.01 0.02 0.1"/></geometry></visual>
    <collision><origin xyz="0.07 0 0.058"/><geometry><box size="0.01 0.02 0.1"/></geometry></collision>
    <visual><origin xyz="-0.07 0 0.058"/><geometry><box size="0.01 0.02 0.1"/></geometry></visual>
    <collision><origin xyz="-0.07 0 0.058"/><geometry><box size="0.01 0.02 0.1"/></geometry></collision>
  </link>
  <link name="hopper">
    <visual><origin xyz="0 -0.045 0"/><geometry><box size="0.116 0.13 0.006"/></geometry></visual>
    <collision><origin xyz="0 -0.045 0"/><geometry><box size="0.116 0.13 0.006"/></geometry></collision>
    <visual><origin xyz="0.055 -0.045 0.028"/><geometry><box size="0.006 0.13 0.05"/></geometry></visual>
    <collision><origin xyz="0.055 -0.045 0.028"/><geometry><box size="0.006 0.13 0.05"/></geometry></collision>
    <visual><origin xyz="-0.055 -0.045 0.028"/><geometry><box size="0.006 0.13 0.05"/></geometry></visual>
    <collision><origin xyz="-0.055 -0.045 0.028"/><geometry><box size="0.006 0.13 0.05"/></geometry></collision>
    <visual><origin xyz="0 -0.107 0.028"/><geometry><box size="0.104 0.006 0.05"/></geometry></visual>
    <collision><origin xyz="0 -0.107 0.028"/><geometry><box size="0.104 0.006 0.05"/></geometry></collision>
    <visual><origin xyz="0 -0.15 0.043"/><geometry><box size="0.02 0.08 0.02"/></geometry></visual>
    <collision><origin xyz="0 -0.15 0.043"/><geometry><box size="0.02 0.08 0.02"/></geometry></collision>
  </link>
  <joint name="hopper_joint" type="revolute">
    <parent link="base"/><child link="hopper"/>
    <origin xyz="0 0 0.1"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.6" effort="20" velocity="2"/><dynamics damping="0.005"/>
  </joint>
</robot>
