<?xml version="1.0"?>
<robot name="outer_flap">
  <link name="base">
    <visual><origin xyz="-0.003 0 -0.011"/><geometry><box size="0.004 0.14 0.006"/></geometry></visual>
    <collision><origin xyz="-0.003 0 -0.011"/><geometry><box size="0.004 0.14 0.006"/></geometry></collision>
  </link>
  <link name="leaf">
    <visual><origin xyz="0.04 0 0"/><geometry><box size="0.08 0.152 0.003"/></geometry></visual>
    <collision><origin xyz="0.04 0 0"/><geometry><box size="0.08 0.152 0.003"/></geometry></collision>
    <visual><origin xyz="0.06 0 0.0143"/><geometry><box size="0.02 0.02 0.0255"/></geometry></visual>
    <collision><origin xyz="0.06 0 0.0143"/><geometry><box size="0.02 0.02 0.0255"/></geometry></collision>
  </link>
  <joint name="leaf_joint" type="revolute">
    <parent link="base"/><child link="leaf"/>
    <origin xyz="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="2" effort="20" velocity="2"/>
  </joint>
</robot>
