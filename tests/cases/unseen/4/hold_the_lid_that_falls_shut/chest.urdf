<?xml version="1.0"?>
<robot name="chest">
  <link name="base">
    <visual><origin xyz="0 0 0.003"/><geometry><box size="0.24 0.22 0.006"/></geometry></visual>
    <collision><origin xyz="0 0 0.003"/><geometry><box size="0.24 0.22 0.006"/></geometry></collision>
    <visual><origin xyz="0.117 0 0.033"/><geometry><box size="0.006 0.22 0.054"/></geometry></visual>
    <collision><origin xyz="0.117 0 0.033"/><geometry><box size="0.006 0.22 0.054"/></geometry></collision>
    <visual><origin xyz="-0.117 0 0.033"/><geometry><box size="0.006 0.22 0.054"/></geometry></visual>
    <collision><origin xyz="-0.117 0 0.033"/><geometry><box size="0.006 0.22 0.054"/></geometry></collision>
    <visual><origin xyz="0 0.107 0.033"/><geometry><box size="0.228 0.006 0.054"/></geometry></visual>
    <collision><origin xyz="0 0.107 0.033"/><geometry><box size="0.228 0.006 0.054"/></geometry></collision>
    <visual><origin xyz="0 -0.107 0.033"/><geometry><box size="0.228 0.006 0.054"/></geometry></visual>
    <collision><origin xyz="0 -0.107 0.033"/><geometry><box size="0.228 0.006 0.054"/></geometry></collision>
  </link>
  <link name="lid">
    <visual><origin xyz="0 -0.11 0.003"/><geometry><box size="0.24 0.22 0.006"/></geometry></visual>
    <collision><origin xyz="0 -0.11 0.003"/><geometry><box size="0.24 0.22 0.006"/></geometry></collision>
    <visual><origin xyz="0 -0.19 0.026"/><geometry><box size="0.022 0.022 0.04"/></geometry></visual>
    <collision><origin xyz="0 -0.19 0.026"/><geometry><box size="0.022 0.022 0.04"/></geometry></collision>
  </link>
  <joint name="lid_joint" type="revolute">
    <parent link="base"/><child link="lid"/>
    <origin xyz="0 0.11 0.061"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="1.4" effort="20" velocity="2"/><dynamics damping="0.005"/>
  </joint>
</robot>
