<robot name="broom">
  <link name="broom">
    <collision><origin xyz="0 0 0"/><geometry><box size="0.2 0.02 0.02"/></geometry></collision>
    <collision><origin xyz="0.1 0 0.005"/><geometry><box size="0.015 0.15 0.03"/></geometry></collision>
  </link>
</robot>
