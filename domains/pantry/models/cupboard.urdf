<robot name="model">
  <link name="body">
    <collision><origin xyz="0 0.145 0.12" rpy="0 0 0"/><geometry><box size="0.15 0.01 0.24"/></geometry></collision>
    <collision><origin xyz="0 -0.145 0.12" rpy="0 0 0"/><geometry><box size="0.15 0.01 0.24"/></geometry></collision>
    <collision><origin xyz="0.08 0 0.12" rpy="0 0 0"/><geometry><box size="0.01 0.3 0.24"/></geometry></collision>
    <collision><origin xyz="0 0 0.025" rpy="0 0 0"/><geometry><box size="0.15 0.28 0.01"/></geometry></collision>
    <collision><origin xyz="0 0 0.235" rpy="0 0 0"/><geometry><box size="0.15 0.28 0.01"/></geometry></collision>
  </link>
  <link name="door">
    <collision><origin xyz="-0.005 0.145 0.125" rpy="0 0 0"/><geometry><box size="0.01 0.29 0.23"/></geometry></collision>
    <collision><origin xyz="-0.035 0.255 0.2" rpy="0 0 0"/><geometry><box size="0.05 0.014 0.03"/></geometry></collision>
  </link>
  <joint name="door_joint" type="revolute">
    <parent link="body"/><child link="door"/>
    <origin xyz="-0.077 -0.145 0"/><axis xyz="0 0 1"/>
    <limit lower="0" upper="1.7000" effort="10" velocity="1"/>
  </joint>
</robot>
