<?xml version="1.0"?>
<robot name="dispenser">
  <link name="base">
    <visual><origin xyz="0.0205 0 0.35"/><geometry><box size="0.005 0.046 0.1"/></geometry></visual>
    <collision><origin xyz="0.0205 0 0.35"/><geometry><box size="0.005 0.046 0.1"/></geometry></collision>
    <visual><origin xyz="-0.0205 0 0.35"/><geometry><box size="0.005 0.046 0.1"/></geometry></visual>
    <collision><origin xyz="-0.0205 0 0.35"/><geometry><box size="0.005 0.046 0.1"/></geometry></collision>
    <visual><origin xyz="0 0.0205 0.35"/><geometry><box size="0.036 0.005 0.1"/></geometry></visual>
    <collision><origin xyz="0 0.0205 0.35"/><geometry><box size="0.036 0.005 0.1"/></geometry></collision>
    <visual><origin xyz="0 -0.0205 0.35"/><geometry><box size="0.036 0.005 0.1"/></geometry></visual>
    <collision><origin xyz="0 -0.0205 0.35"/><geometry><box size="0.036 0.005 0.1"/></geometry></collision>
    <visual><origin xyz="0.0815 0 0.345"/><geometry><box size="0.117 0.03 0.03"/></geometry></visual>
    <collision><origin xyz="0.0815 0 0.345"/><geometry><box size="0.117 0.03 0.03"/></geometry></collision>
    <visual><origin xyz="0.155 0 0.18"/><geometry><box size="0.03 0.05 0.36"/></geometry></visual>
    <collision><origin xyz="0.155 0 0.18"/><geometry><box size="0.03 0.05 0.36"/></geometry></collision>
  </link>
  <link name="gate">
    <visual><origin xyz="0 -0.0435 0.0025"/><geometry><box size="0.046 0.133 0.005"/></geometry></visual>
    <collision><origin xyz="0 -0.0435 0.0025"/><geometry><box size="0.046 0.133 0.005"/></geometry></collision>
    <visual><origin xyz="0 -0.1225 0.02"/><geometry><box size="0.02 0.025 0.04"/></geometry></visual>
    <collision><origin xyz="0 -0.1225 0.02"/><geometry><box size="0.02 0.025 0.04"/></geometry></collision>
  </link>
  <joint name="gate_joint" type="prismatic">
    <parent link="base"/><child link="gate"/>
    <origin xyz="0 0 0.293"/><axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.06" effort="20" velocity="2"/>
  </joint>
</robot>
