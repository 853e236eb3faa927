<?xml version="1.0"?>
<robot name="stack">
  <link name="base">
    <visual><origin xyz="1.48 0 0.02"/><geometry><box size="0.04 0.34 0.04"/></geometry></visual>
    <collision><origin xyz="1.48 0 0.02"/><geometry><box size="0.04 0.34 0.04"/></geometry></collision>
  </link>
  <link name="carriage">
    <visual><origin xyz="0.725 0 0.76"/><geometry><box size="1.45 0.36 1.48"/></geometry></visual>
    <collision><origin xyz="0.725 0 0.76"/><geometry><box size="1.45 0.36 1.48"/></geometry></collision>
    <visual><origin xyz="-0.035 0 0.73"/><geometry><box size="0.07 0.024 0.02"/></geometry></visual>
    <collision><origin xyz="-0.035 0 0.73"/><geometry><box size="0.07 0.024 0.02"/></geometry></collision>
    <visual><origin xyz="-0.035 0 0.91"/><geometry><box size="0.07 0.024 0.02"/></geometry></visual>
    <collision><origin xyz="-0.035 0 0.91"/><geometry><box size="0.07 0.024 0.02"/></geometry></collision>
    <visual><origin xyz="-0.078 0 0.82"/><geometry><box size="0.024 0.024 0.2"/></geometry></visual>
    <collision><origin xyz="-0.078 0 0.82"/><geometry><box size="0.024 0.024 0.2"/></geometry></collision>
  </link>
  <joint name="carriage_joint" type="prismatic">
    <parent link="base"/><child link="carriage"/>
    <origin xyz="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="1" effort="20" velocity="2"/>
  </joint>
</robot>
