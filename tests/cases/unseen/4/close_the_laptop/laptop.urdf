<?xml version="1.0"?>
<robot name="laptop">
  <link name="base">
    <visual><origin xyz="0 0 0.008"/><geometry><box size="0.18 0.26 0.016"/></geometry></visual>
    <collision><origin xyz="0 0 0.008"/><geometry><box size="0.18 0.26 0.016"/></geometry></collision>
  </link>
  <link name="screen">
    <visual><origin xyz="-0.09 0 0.004"/><geometry><box size="0.18 0.26 0.008"/></geometry></visual>
    <collision><origin xyz="-0.09 0 0.004"/><geometry><box size="0.18 0.26 0.008"/></geometry></collision>
  </link>
  <joint name="screen_joint" type="revolute">
    <parent link="base"/><child link="screen"/>
    <origin xyz="0.09 0 0.017"/><axis xyz="0 1 0"/>
    <limit lower="0" upper="1.85" effort="20" velocity="2"/><dynamics damping="0.005"/>
  </joint>
</robot>
