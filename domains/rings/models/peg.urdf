<robot name="model">
  <link name="body">
    <collision><origin xyz="0 0 0.004" rpy="0 0 0"/><geometry><cylinder radius="0.0450" length="0.0080"/></geometry></collision>
    <collision><origin xyz="0 0 0.046" rpy="0 0 0"/><geometry><cylinder radius="0.0050" length="0.0760"/></geometry></collision>
  </link>
</robot>
