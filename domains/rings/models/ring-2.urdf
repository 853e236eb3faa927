<robot name="model">
  <link name="body">
    <collision><origin xyz="0.018 0 0.0085" rpy="0 0 0"/><geometry><box size="0.015 0.0211 0.017"/></geometry></collision>
    <collision><origin xyz="0.0127 0.0127 0.0085" rpy="0 0 0.7854"/><geometry><box size="0.015 0.0211 0.017"/></geometry></collision>
    <collision><origin xyz="0 0.018 0.0085" rpy="0 0 1.5708"/><geometry><box size="0.015 0.0211 0.017"/></geometry></collision>
    <collision><origin xyz="-0.0127 0.0127 0.0085" rpy="0 0 2.3562"/><geometry><box size="0.015 0.0211 0.017"/></geometry></collision>
    <collision><origin xyz="-0.018 0 0.0085" rpy="0 0 3.1416"/><geometry><box size="0.015 0.0211 0.017"/></geometry></collision>
    <collision><origin xyz="-0.0127 -0.0127 0.0085" rpy="0 0 3.927"/><geometry><box size="0.015 0.0211 0.017"/></geometry></collision>
    <collision><origin xyz="0 -0.018 0.0085" rpy="0 0 4.7124"/><geometry><box size="0.015 0.0211 0.017"/></geometry></collision>
    <collision><origin xyz="0.0127 -0.0127 0.0085" rpy="0 0 5.4978"/><geometry><box size="0.015 0.0211 0.017"/></geometry></collision>
  </link>
</robot>
