<?xml version="1.0"?>
<robot name="stopcock">
  <link name="base">
    <visual><origin xyz="0 0 0.005"/><geometry><box size="0.1 0.1 0.01"/></geometry></visual>
    <collision><origin xyz="0 0 0.005"/><geometry><box size="0.1 0.1 0.01"/></geometry></collision>
    <visual><origin xyz="0.0355 0 0.0475"/><geometry><box size="0.029 0.1 0.075"/></geometry></visual>
    <collision><origin xyz="0.0355 0 0.0475"/><geometry><box size="0.029 0.1 0.075"/></geometry></collision>
    <visual><origin xyz="-0.0355 0 0.0475"/><geometry><box size="0.029 0.1 0.075"/></geometry></visual>
    <collision><origin xyz="-0.0355 0 0.0475"/><geometry><box size="0.029 0.1 0.075"/></geometry></collision>
    <visual><origin xyz="0 0.0355 0.0475"/><geometry><box size="0.042 0.029 0.075"/></geometry></visual>
    <collision><origin xyz="0 0.0355 0.0475"/><geometry><box size="0.042 0.029 0.075"/></geometry></collision>
    <visual><origin xyz="0 -0.0355 0.0475"/><geometry><box size="0.042 0.029 0.075"/></geometry></visual>
    <collision><origin xyz="0 -0.0355 0.0475"/><geometry><box size="0.042 0.029 0.075"/></geometry></collision>
  </link>
  <link name="spindle">
    <visual><origin xyz="0 0 0.004"/><geometry><cylinder radius="0.019" length="0.008"/></geometry></visual>
    <collision><origin xyz="0 0 0.004"/><geometry><cylinder radius="0.019" length="0.008"/></geometry></collision>
    <visual><origin xyz="0 0.01 0.0205"/><geometry><box size="0.026 0.008 0.025"/></geometry></visual>
    <collision><origin xyz="0 0.01 0.0205"/><geometry><box size="0.026 0.008 0.025"/></geometry></collision>
    <visual><origin xyz="0 -0.01 0.0205"/><geometry><box size="0.026 0.008 0.025"/></geometry></visual>
    <collision><origin xyz="0 -0.01 0.0205"/><geometry><box size="0.026 0.008 0.025"/></geometry></collision>
  </link>
  <joint name="spindle_joint" type="revolute">
    <parent link="base"/><child link="spindle"/>
    <origin xyz="0 0 0.01"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="1.5708" effort="20" velocity="2"/>
  </joint>
</robot>
