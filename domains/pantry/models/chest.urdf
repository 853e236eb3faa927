<robot name="model">
  <link name="body">
    <collision><origin xyz="0 0.145 0.12" rpy="0 0 0"/><geometry><box size="0.2 0.01 0.24"/></geometry></collision>
    <collision><origin xyz="0 -0.145 0.12" rpy="0 0 0"/><geometry><box size="0.2 0.01 0.24"/></geometry></collision>
    <collision><origin xyz="0.105 0 0.12" rpy="0 0 0"/><geometry><box size="0.01 0.3 0.24"/></geometry></collision>
    <collision><origin xyz="0 0 0.005" rpy="0 0 0"/><geometry><box size="0.2 0.28 0.01"/></geometry></collision>
    <collision><origin xyz="0 0 0.235" rpy="0 0 0"/><geometry><box size="0.2 0.28 0.01"/></geometry></collision>
  </link>
  <link name="lower">
    <collision><origin xyz="0 0 0.003" rpy="0 0 0"/><geometry><box size="0.19 0.268 0.006"/></geometry></collision>
    <collision><origin xyz="-0.099 0 0.045" rpy="0 0 0"/><geometry><box size="0.008 0.268 0.09"/></geometry></collision>
    <collision><origin xyz="0.092 0 0.0248" rpy="0 0 0"/><geometry><box size="0.006 0.268 0.0495"/></geometry></collision>
    <collision><origin xyz="0 0.131 0.0248" rpy="0 0 0"/><geometry><box size="0.19 0.006 0.0495"/></geometry></collision>
    <collision><origin xyz="0 -0.131 0.0248" rpy="0 0 0"/><geometry><box size="0.19 0.006 0.0495"/></geometry></collision>
    <collision><origin xyz="-0.128 0 0.06" rpy="0 0 0"/><geometry><box size="0.05 0.014 0.03"/></geometry></collision>
  </link>
  <joint name="lower_joint" type="prismatic">
    <parent link="body"/><child link="lower"/>
    <origin xyz="-0.005 0 0.015"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.1800" effort="10" velocity="1"/>
  </joint>
  <link name="upper">
    <collision><origin xyz="0 0 0.003" rpy="0 0 0"/><geometry><box size="0.19 0.268 0.006"/></geometry></collision>
    <collision><origin xyz="-0.099 0 0.045" rpy="0 0 0"/><geometry><box size="0.008 0.268 0.09"/></geometry></collision>
    <collision><origin xyz="0.092 0 0.0248" rpy="0 0 0"/><geometry><box size="0.006 0.268 0.0495"/></geometry></collision>
    <collision><origin xyz="0 0.131 0.0248" rpy="0 0 0"/><geometry><box size="0.19 0.006 0.0495"/></geometry></collision>
    <collision><origin xyz="0 -0.131 0.0248" rpy="0 0 0"/><geometry><box size="0.19 0.006 0.0495"/></geometry></collision>
    <collision><origin xyz="-0.128 0 0.06" rpy="0 0 0"/><geometry><box size="0.05 0.014 0.03"/></geometry></collision>
  </link>
  <joint name="upper_joint" type="prismatic">
    <parent link="body"/><child link="upper"/>
    <origin xyz="-0.005 0 0.125"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.1800" effort="10" velocity="1"/>
  </joint>
</robot>
