<robot name="model">
  <link name="base"><collision><origin xyz="0 0 0.02"/><geometry><box size="0.08 0.04 0.04"/></geometry></collision></link>
  <link name="moving"><collision><origin xyz="0 0 -0.06"/><geometry><box size="0.08 0.4 0.01"/></geometry></collision></link>
  <joint name="axle" type="revolute"><parent link="base"/><child link="moving"/><origin xyz="0 0 0.11"/><axis xyz="1 0 0"/>
    <limit lower="-0.2" upper="0.2" effort="1" velocity="1"/><dynamics damping="0.02"/></joint>
</robot>
