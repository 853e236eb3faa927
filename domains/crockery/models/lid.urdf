<robot name="model">
  <link name="body">
    <collision><origin xyz="0 0 0.004" rpy="0 0 0"/><geometry><cylinder radius="0.0730" length="0.0080"/></geometry></collision>
    <collision><origin xyz="0 0 0.022" rpy="0 0 0"/><geometry><cylinder radius="0.0120" length="0.0280"/></geometry></collision>
  </link>
</robot>
