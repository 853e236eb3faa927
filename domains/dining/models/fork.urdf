<robot name="model">
  <link name="body">
    <collision><origin xyz="0 0 0.006" rpy="0 0 0"/><geometry><box size="0.1 0.014 0.012"/></geometry></collision>
    <collision><origin xyz="0.058 0 0.003" rpy="0 0 0"/><geometry><box size="0.016 0.026 0.006"/></geometry></collision>
    <collision><origin xyz="0.083 -0.011 0.003" rpy="0 0 0"/><geometry><box size="0.034 0.004 0.006"/></geometry></collision>
    <collision><origin xyz="0.083 0 0.003" rpy="0 0 0"/><geometry><box size="0.034 0.004 0.006"/></geometry></collision>
    <collision><origin xyz="0.083 0.011 0.003" rpy="0 0 0"/><geometry><box size="0.034 0.004 0.006"/></geometry></collision>
  </link>
</robot>
