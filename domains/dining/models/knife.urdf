<robot name="model">
  <link name="body">
    <collision><origin xyz="0 0 0.0065" rpy="0 0 0"/><geometry><box size="0.085 0.015 0.013"/></geometry></collision>
    <collision><origin xyz="0.08 0.0025 0.002" rpy="0 0 0"/><geometry><box size="0.075 0.02 0.004"/></geometry></collision>
  </link>
</robot>
