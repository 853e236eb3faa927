<?xml version="1.0"?>
<robot name="slider">
  <link name="base">
    <visual><origin xyz="0 0.45 2.02"/><geometry><box size="0.04 1.82 0.04"/></geometry></visual>
    <collision><origin xyz="0 0.45 2.02"/><geometry><box size="0.04 1.82 0.04"/></geometry></collision>
  </link>
  <link name="panel">
    <visual><origin xyz="0 0 1.005"/><geometry><box size="0.03 0.92 1.97"/></geometry></visual>
    <collision><origin xyz="0 0 1.005"/><geometry><box size="0.03 0.92 1.97"/></geometry></collision>
    <visual><origin xyz="-0.08 -0.36 0.85"/><geometry><box size="0.02 0.02 0.2"/></geometry></visual>
    <collision><origin xyz="-0.08 -0.36 0.85"/><geometry><box size="0.02 0.02 0.2"/></geometry></collision>
    <visual><origin xyz="-0.045 -0.36 0.94"/><geometry><box size="0.06 0.015 0.015"/></geometry></visual>
    <collision><origin xyz="-0.045 -0.36 0.94"/><geometry><box size="0.06 0.015 0.015"/></geometry></collision>
    <visual><origin xyz="-0.045 -0.36 0.76"/><geometry><box size="0.06 0.015 0.015"/></geometry></visual>
    <collision><origin xyz="-0.045 -0.36 0.76"/><geometry><box size="0.06 0.015 0.015"/></geometry></collision>
  </link>
  <joint name="panel_joint" type="prismatic">
    <parent link="base"/><child link="panel"/>
    <origin xyz="0 0 0"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="0.9" effort="20" velocity="2"/><dynamics damping="0.005"/>
  </joint>
</robot>
