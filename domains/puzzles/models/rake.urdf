<robot name="rake">
  <link name="rake">
    <collision><origin xyz="0 0 0"/><geometry><box size="0.42 0.02 0.02"/></geometry></collision>
    <collision><origin xyz="0.21 0 0"/><geometry><box size="0.02 0.15 0.02"/></geometry></collision>
  </link>
</robot>
