<?xml version="1.0"?>
<robot name="dishwasher">
  <link name="base">
    <visual><origin xyz="0.115 0 0.055"/><geometry><box size="0.23 0.28 0.11"/></geometry></visual>
    <collision><origin xyz="0.115 0 0.055"/><geometry><box size="0.23 0.28 0.11"/></geometry></collision>
    <visual><origin xyz="0.115 0.137 0.187"/><geometry><box size="0.23 0.006 0.154"/></geometry></visual>
    <collision><origin xyz="0.115 0.137 0.187"/><geometry><box size="0.23 0.006 0.154"/></geometry></collision>
    <visual><origin xyz="0.115 -0.137 0.187"/><geometry><box size="0.23 0.006 0.154"/></geometry></visual>
    <collision><origin xyz="0.115 -0.137 0.187"/><geometry><box size="0.23 0.006 0.154"/></geometry></collision>
    <visual><origin xyz="0.227 0 0.187"/><geometry><box size="0.006 0.268 0.154"/></geometry></visual>
    <collision><origin xyz="0.227 0 0.187"/><geometry><box size="0.006 0.268 0.154"/></geometry></collision>
    <visual><origin xyz="0.115 0 0.267"/><geometry><box size="0.23 0.28 0.006"/></geometry></visual>
    <collision><origin xyz="0.115 0 0.267"/><geometry><box size="0.23 0.28 0.006"/></geometry></collision>
  </link>
  <link name="door">
    <visual><origin xyz="0 0 0.085"/><geometry><box size="0.008 0.28 0.17"/></geometry></visual>
    <collision><origin xyz="0 0 0.085"/><geometry><box size="0.008 0.28 0.17"/></geometry></collision>
    <visual><origin xyz="-0.022 0 0.16"/><geometry><box size="0.036 0.024 0.03"/></geometry></visual>
    <collision><origin xyz="-0.022 0 0.16"/><geometry><box size="0.036 0.024 0.03"/></geometry></collision>
  </link>
  <joint name="door_joint" type="revolute">
    <parent link="base"/><child link="door"/>
    <origin xyz="-0.005 0 0.1"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="1.5708" effort="20" velocity="2"/>
  </joint>
  <link name="rack">
    <visual><origin xyz="0 0 0.0025"/><geometry><box size="0.17 0.25 0.005"/></geometry></visual>
    <collision><origin xyz="0 0 0.0025"/><geometry><box size="0.17 0.25 0.005"/></geometry></collision>
    <visual><origin xyz="0.0825 0 0.02"/><geometry><box size="0.005 0.25 0.03"/></geometry></visual>
    <collision><origin xyz="0.0825 0 0.02"/><geometry><box size="0.005 0.25 0.03"/></geometry></collision>
    <visual><origin xyz="-0.0825 0 0.02"/><geometry><box size="0.005 0.25 0.03"/></geometry></visual>
    <collision><origin xyz="-0.0825 0 0.02"/><geometry><box size="0.005 0.25 0.03"/></geometry></collision>
    <visual><origin xyz="0 0.1225 0.02"/><geometry><box size="0.16 0.005 0.03"/></geometry></visual>
    <collision><origin xyz="0 0.1225 0.02"/><geometry><box size="0.16 0.005 0.03"/></geometry></collision>
    <visual><origin xyz="0 -0.1225 0.02"/><geometry><box size="0.16 0.005 0.03"/></geometry></visual>
    <collision><origin xyz="0 -0.1225 0.02"/><geometry><box size="0.16 0.005 0.03"/></geometry></collision>
    <visual><origin xyz="-0.105 0 0.0475"/><geometry><box size="0.04 0.02 0.045"/></geometry></visual>
    <collision><origin xyz="-0.105 0 0.0475"/><geometry><box size="0.04 0.02 0.045"/></geometry></collision>
  </link>
  <joint name="rack_joint" type="prismatic">
    <parent link="base"/><child link="rack"/>
    <origin xyz="0.135 0 0.114"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.19" effort="20" velocity="2"/>
  </joint>
</robot>
