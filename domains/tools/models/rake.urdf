<robot name="model">
  <link name="body">
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.38 0.02 0.02"/></geometry></collision>
    <collision><origin xyz="0.18 0.06 0" rpy="0 0 0"/><geometry><box size="0.02 0.1 0.02"/></geometry></collision>
  </link>
</robot>
