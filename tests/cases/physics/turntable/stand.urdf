<robot name="model">
  <link name="base"><collision><origin xyz="0 0 0.01"/><geometry><box size="0.1 0.1 0.02"/></geometry></collision></link>
  <link name="moving"><collision><origin xyz="0 0 0.01"/><geometry><cylinder radius="0.26" length="0.02"/></geometry></collision></link>
  <joint name="axle" type="continuous"><parent link="base"/><child link="moving"/><origin xyz="0 0 0.02"/><axis xyz="0 0 1"/>
    <dynamics damping="0.02"/></joint>
</robot>
